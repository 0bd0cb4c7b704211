-- +goose Up

-- A node of the release before can then append no win. The rows are copied before the next migration.
SET @hb_step = IF(
    EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'hb_old_journal'),
    'DO 0',
    'RENAME TABLE hb_journal TO hb_old_journal');
PREPARE hb_step FROM @hb_step;
EXECUTE hb_step;
DEALLOCATE PREPARE hb_step;

-- Wins that were answered but are not yet in the ledger. A row is one batch, over many packets, packed.
CREATE TABLE IF NOT EXISTS hb_journal (
    id   BIGINT PRIMARY KEY,
    wins LONGBLOB NOT NULL
) ENGINE = InnoDB;

-- How far each step of the copying has come.
CREATE TABLE IF NOT EXISTS hb_journal_copy (
    step     VARBINARY(64) PRIMARY KEY,
    bookmark BLOB NOT NULL
) ENGINE = InnoDB;
