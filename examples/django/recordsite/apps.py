from django.apps import AppConfig


class ArchiveConfig(AppConfig):
    name = "recordsite"
    label = "archive"
