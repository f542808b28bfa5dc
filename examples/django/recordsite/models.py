from django.conf import settings
from django.db import models


class Project(models.Model):
    name = models.CharField(max_length=100)
    members = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="projects", blank=True)

    def __str__(self) -> str:
        return self.name


class Record(models.Model):
    project = models.ForeignKey(Project, models.CASCADE)
    title = models.CharField(max_length=200)
    shelfmark = models.CharField(max_length=20)
    valuation = models.PositiveIntegerField(default=0)
    notes = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.title


class Delivery(models.Model):
    """A line of the delivery book, which no one may change."""

    received = models.DateField()
    description = models.CharField(max_length=200)

    class Meta:
        verbose_name_plural = "deliveries"

    def __str__(self) -> str:
        return self.description
