"""Stories on a table, played by props and hands before a camera that differs from seed to seed."""
