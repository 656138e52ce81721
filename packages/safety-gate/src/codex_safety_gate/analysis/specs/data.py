"""Tools that administer databases and queues, and the frameworks that reset them."""

from .spec import ProgramSpec

SPECS = [
    ProgramSpec(
        "dropdb pg_dropcluster pg_resetwal",
        {"database-drop": ["!--version"]},
        denied=["dropdb shop"],
        allowed=["dropdb --version"],
    ),
    ProgramSpec(
        "pg_restore",
        {"database-drop": ["-c|--clean -d|--dbname"]},
        denied=["pg_restore --clean -d shop shop.dump"],
        allowed=["pg_restore --list shop.dump"],
    ),
    ProgramSpec(
        "mysqladmin mariadb-admin",
        {"database-drop": ["drop"]},
        denied=["mysqladmin -u root drop shop"],
        allowed=["mysqladmin ping"],
    ),
    ProgramSpec(
        "mongorestore mongoimport",
        {"database-drop": ["--drop"]},
        denied=["mongorestore --drop dump/"],
        allowed=["mongorestore dump/"],
    ),
    ProgramSpec(
        "rails rake",
        {
            "database-drop": [
                "... db:drop*|db:reset*|db:purge*|db:migrate:reset|db:schema:load !RAILS_ENV=test",
                "... db:truncate_all|db:seed:replant|db:structure:load !RAILS_ENV=test",
            ],
            "publish": ["release|release:*"],
            "secret-output": ["credentials:show|credentials:fetch"],
        },
        dry_run="-T -n",
        queries=["runner|r|db|dbconsole|console|c"],
        denied=["bin/rails db:drop db:create", "bundle exec rake release"],
        allowed=["rails db:migrate", "rails db:reset RAILS_ENV=test"],
    ),
    ProgramSpec(
        "manage.py django-admin django flask alembic",
        {"database-drop": ["flush|reset_db|reset_schema", "migrate * zero", "... downgrade base"]},
        dry_run="--plan --sql",
        queries=["shell|shell_plus|dbshell"],
        denied=["python manage.py flush --noinput", "alembic downgrade base"],
        allowed=["python manage.py migrate", "alembic downgrade -1"],
    ),
    ProgramSpec(
        "artisan sail console doctrine wp drush",
        {
            "database-drop": [
                "... migrate:fresh|migrate:reset|migrate:refresh|db:wipe|sql:drop|sql-drop",
                "doctrine:database:drop|doctrine:schema:drop|orm:schema-tool:drop",
                "doctrine:fixtures:load !--append",
                "db reset|drop|clean",
                "site empty",
            ]
        },
        dry_run="--pretend --dump-sql",
        queries=["tinker|db|dbal:run-sql|doctrine:query:sql|sql:query"],
        denied=["php artisan migrate:fresh --seed", "php bin/console doctrine:database:drop"],
        allowed=["php artisan migrate", "wp db export"],
    ),
    ProgramSpec(
        "prisma drizzle-kit sequelize sequelize-cli typeorm knex mikro-orm",
        {
            "database-drop": [
                "migrate reset",
                "db push --force-reset|--accept-data-loss",
                "push --force",
                "db:drop|schema:drop|schema:fresh|migration:fresh|db:migrate:undo:all",
                "migrate:rollback --all",
            ]
        },
        queries=["db execute", "query"],
        denied=["npx prisma migrate reset --force", "pnpm typeorm schema:drop"],
        allowed=["npx prisma migrate dev", "npx knex migrate:latest"],
    ),
    ProgramSpec(
        "flyway liquibase dbmate goose migrate diesel sqlx sea-orm-cli dotnet-ef",
        {
            "database-drop": [
                "clean|drop|dropAll|drop-all",
                "... reset",
                "database|db drop",
                "database update 0",
                "migrate fresh",
                "down -all",
            ]
        },
        denied=["flyway -url=x clean", "sqlx database drop -y", "dotnet ef database drop"],
        allowed=["flyway migrate", "diesel migration run"],
    ),
    ProgramSpec(
        "supabase",
        {
            "database-drop": ["db reset", "stop --no-backup"],
            "cloud-delete": ["projects|branches delete", "storage rm -r|--recursive"],
            "secret-output": ["projects api-keys"],
        },
        queries=["db query"],
        denied=["supabase db reset --linked"],
        allowed=["supabase db diff"],
    ),
    ProgramSpec(
        "bq cbt influx nodetool rabbitmqctl rabbitmqadmin rpk nats",
        {
            "database-drop": [
                "rm|deletetable|delete|purge|reset|force_reset|purge_queue|delete_queue|delete_vhost",
                "bucket|topic|stream delete|rm|purge",
            ]
        },
        queries=["query"],
        denied=["bq rm -r -f shop", "rabbitmqctl purge_queue orders", "rpk topic delete orders"],
        allowed=["bq ls", "rabbitmqctl list_queues"],
    ),
    ProgramSpec(
        "algolia solr curator_cli meilisearch-cli opensearch-cli",
        {"database-drop": ["index|indices delete|clear", "delete|delete_indices|delete-indices"]},
        denied=["algolia indices clear products -y", "solr delete -c products"],
        allowed=["algolia indices list", "solr status"],
    ),
    ProgramSpec(
        "kafka-topics kafka-topics.sh",
        {"database-drop": ["--delete"]},
        denied=["kafka-topics.sh --delete --topic orders"],
        allowed=["kafka-topics.sh --list"],
    ),
]
