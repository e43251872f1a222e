from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("app_core", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="QueuedJob",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("payload", models.JSONField()),
                ("key", models.CharField(max_length=300, null=True, unique=True)),
                ("state", models.CharField(default="pending", max_length=10)),
                ("attempts", models.IntegerField(default=0)),
                ("run_at", models.DateTimeField()),
                ("error", models.TextField(default="")),
            ],
            options={
                "db_table": "core_jobs",
                "indexes": [models.Index(fields=["state", "run_at"], name="core_jobs_due")],
            },
        ),
    ]
