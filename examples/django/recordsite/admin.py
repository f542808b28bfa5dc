from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from recordsite.models import Delivery, Project, Record

admin.site.site_url = None


def projects_of(request: HttpRequest) -> QuerySet:
    return Project.objects.all() if request.user.is_superuser else request.user.projects.all()


def manages_projects(request: HttpRequest) -> bool:
    return request.user.has_perm("archive.change_project")


@admin.register(Project)
class ProjectAdmin(admin.ModelAdmin):
    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return projects_of(request)


@admin.register(Record)
class RecordAdmin(admin.ModelAdmin):
    list_display = ("title", "project", "shelfmark")
    search_fields = ("title",)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).filter(project__in=projects_of(request))

    def get_exclude(self, request: HttpRequest, obj: Record | None = None) -> tuple[str, ...]:
        return () if manages_projects(request) else ("valuation",)

    def get_readonly_fields(self, request: HttpRequest, obj: Record | None = None) -> tuple[str, ...]:
        return () if manages_projects(request) else ("shelfmark",)

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        return super().formfield_for_foreignkey(db_field, request, queryset=projects_of(request), **kwargs)


@admin.register(Delivery)
class DeliveryAdmin(admin.ModelAdmin):
    list_display = ("description", "received")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Delivery | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Delivery | None = None) -> bool:
        return False
