"""An answer of `{ok: false, error: {code, message}}`."""

ERRORS = {
    "bad_request": (400, "That request cannot be read."),
    "bad_value": (400, "That value does not fit the field."),
    "wrong_password": (400, "The current password is wrong."),
    "weak_password": (400, "A password needs at least 8 characters."),
    "bad_login": (401, "The username or password is wrong."),
    "not_logged_in": (401, "Please log in."),
    "forbidden": (403, "You have no access to this."),
    "bad_csrf": (403, "The CSRF token is missing or out of date. Reload the page."),
    "not_found": (404, "There is nothing here."),
    "conflict": (409, "Someone else changed this field. Reload to see their version."),
    "too_large": (413, "That is larger than 5 MB."),
    "server_error": (500, "The server failed."),
}


class ApiError(Exception):
    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code
        self.status, self.message = ERRORS[code]
