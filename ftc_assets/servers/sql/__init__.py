"""PostgreSQL, and any other database that SQLAlchemy reaches."""
