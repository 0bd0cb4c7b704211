package app

import (
	"archive/zip"
	"compress/flate"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"hongbao/internal/upgrade"
)

var errNotEmbedded = errors.New("this is for the embedded databases; use your database's own tools, and run `hongbao hold` after restoring")

// Backup writes a zip of the databases and the generated secrets, while a server may be running.
func Backup(ctx context.Context, storage Storage, path string) error {
	if storage.DatabaseURL != "" {
		return errNotEmbedded
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already: choose another name", path)
	}
	return withScratch(filepath.Dir(path), func(scratch string) error {
		err := storage.withMadeBooks(ctx, func(b *Books) error {
			// The journal first. Settlement moves wins from it to the ledger, so each is in at least one of the copies.
			if err := b.databases.journal.CopyTo(ctx, filepath.Join(scratch, journalFile)); err != nil {
				return err
			}
			return b.ledger.CopyTo(ctx, filepath.Join(scratch, ledgerFile))
		})
		if err != nil {
			return err
		}
		files := []string{filepath.Join(scratch, journalFile), filepath.Join(scratch, ledgerFile)}
		for _, secret := range []string{APIKeyFile, tokenSecretFile} {
			if storage.has(secret) {
				files = append(files, filepath.Join(storage.DataDir, secret))
			}
		}
		return writeDurably(path, func(w io.Writer) error { return zipFiles(w, files) })
	})
}

func zipFiles(w io.Writer, paths []string) error {
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	for _, path := range paths {
		header := &zip.FileHeader{Name: filepath.Base(path), Method: zip.Deflate}
		header.SetMode(0o600)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(entry, file)
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return archive.Close()
}

// Restore fills a data folder that has no ledger from a backup, on hold. No server can see the books before they are held.
func Restore(ctx context.Context, storage Storage, path string, show upgrade.Progress) error {
	if storage.DatabaseURL != "" {
		return errNotEmbedded
	}
	archive, err := zip.OpenReader(path)
	if err != nil {
		return fmt.Errorf("%s is not a Hongbao backup: %w", path, err)
	}
	defer func() { _ = archive.Close() }()
	unlock, err := storage.lockDataDir()
	if err != nil {
		return err
	}
	defer func() { _ = unlock() }()
	for _, file := range []string{ledgerFile, ledgerFile + "-wal", journalFile + "-wal"} {
		if storage.has(file) {
			return fmt.Errorf("%s holds %s already: move the folder aside, or choose another --data-dir", storage.DataDir, file)
		}
	}
	return withScratch(storage.DataDir, func(scratch string) error {
		// The ledger goes in last, so that a restore that was cut short can be run again.
		names, err := unzipFiles(archive, scratch, APIKeyFile, tokenSecretFile, journalFile, ledgerFile)
		if err != nil {
			return fmt.Errorf("%s is damaged or not a Hongbao backup: %w", path, err)
		}
		err = Storage{DataDir: scratch}.withBooks(ctx, upgrading(show), func(b *Books) error {
			return b.hold(ctx, "restored from a backup")
		})
		for i := 0; err == nil && i < len(names); i++ {
			err = os.Rename(filepath.Join(scratch, names[i]), filepath.Join(storage.DataDir, names[i]))
		}
		return err
	})
}

// unzipFiles extracts the named files, and returns those that were there. The databases must be.
func unzipFiles(archive *zip.ReadCloser, folder string, names ...string) (found []string, err error) {
	for _, name := range names {
		entry, err := archive.Open(name)
		if errors.Is(err, os.ErrNotExist) && filepath.Ext(name) != ".db" {
			continue
		}
		if err != nil {
			return nil, err
		}
		err = writeDurably(filepath.Join(folder, name), func(w io.Writer) error {
			_, err := io.Copy(w, entry)
			return err
		})
		if err = errors.Join(err, entry.Close()); err != nil {
			return nil, err
		}
		found = append(found, name)
	}
	return found, nil
}

func withScratch(parent string, use func(folder string) error) error {
	folder, err := os.MkdirTemp(parent, ".hongbao-")
	if err != nil {
		return err
	}
	return errors.Join(use(folder), os.RemoveAll(folder))
}
