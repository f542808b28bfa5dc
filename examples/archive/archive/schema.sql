CREATE TABLE projects (id {key}, name TEXT NOT NULL);
CREATE TABLE profiles (id {key}, name TEXT NOT NULL);
CREATE TABLE users (
    id {key}, username TEXT NOT NULL UNIQUE, password TEXT NOT NULL, role TEXT NOT NULL,
    profile_id INTEGER, project_id INTEGER, theme TEXT NOT NULL DEFAULT 'light'
);
CREATE TABLE sessions (token TEXT PRIMARY KEY, user_id INTEGER NOT NULL, csrf TEXT NOT NULL);

-- kind is section, field (the target is section.field), create (the target is a section) or tool.
CREATE TABLE grants (
    id {key}, profile_id INTEGER NOT NULL, kind TEXT NOT NULL, target TEXT NOT NULL, level INTEGER NOT NULL,
    UNIQUE (profile_id, kind, target)
);

CREATE TABLE sections (
    id {key}, name TEXT NOT NULL UNIQUE, title TEXT NOT NULL, heading TEXT NOT NULL, area INTEGER NOT NULL
);
CREATE TABLE fields (
    id {key}, section TEXT NOT NULL, name TEXT NOT NULL, label TEXT NOT NULL, kind TEXT NOT NULL,
    UNIQUE (section, name)
);

-- A record with no project is shared by all.
CREATE TABLE records (
    id {key}, section TEXT NOT NULL, project_id INTEGER, deleted INTEGER NOT NULL DEFAULT 0, request_key TEXT
);
CREATE INDEX records_by_section ON records (section);
CREATE TABLE cells (
    id {key}, record_id INTEGER NOT NULL, field TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (record_id, field)
);
CREATE TABLE media (id {key}, record_id INTEGER NOT NULL, field TEXT NOT NULL, name TEXT NOT NULL, content TEXT NOT NULL);
CREATE TABLE history (
    id {key}, record_id INTEGER NOT NULL, field TEXT NOT NULL, old_value TEXT NOT NULL, new_value TEXT NOT NULL,
    user_id INTEGER NOT NULL, at TEXT NOT NULL
);
CREATE TABLE activity (id {key}, record_id INTEGER NOT NULL, action TEXT NOT NULL, user_id INTEGER NOT NULL, at TEXT NOT NULL)
