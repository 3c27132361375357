-- Adds hiders. See hiders.sql.

CREATE TABLE idmint.hider (
    name text COLLATE "C" PRIMARY KEY,
    format text NOT NULL,
    key bytea NOT NULL,
    -- As a pool's: its USAGE privilege is the right to hide and reveal.
    permit regclass NOT NULL,
    -- Whether every role may hide. A view calls functions with its reader's rights, not its owner's.
    is_open boolean NOT NULL DEFAULT true
);
