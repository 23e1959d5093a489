package pyworker

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Bundle is the files that a session has added, as plain data.
type Bundle struct {
	Files   []BundledFile
	Modules []string // from the folder of the files
	HasData bool
}

// BundledFile is a file of a [Bundle].
type BundledFile struct {
	Path    string
	Mode    fs.FileMode
	Content []byte
}

// Bundle returns copies of the added files, for a pool in another process.
func (p *Pool) Bundle() (b Bundle, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.files.folder == "" {
		return b, nil
	}
	for _, module := range p.files.modules {
		b.Modules = append(b.Modules, strings.TrimPrefix(module, p.files.folder))
	}
	b.HasData = p.files.hasData
	folder := os.DirFS(p.files.folder)
	err = fs.WalkDir(folder, ".", func(path string, _ fs.DirEntry, err error) error {
		info, statErr := fs.Stat(folder, path)
		if err != nil || statErr != nil || !info.Mode().IsRegular() {
			return err
		}
		content, err := fs.ReadFile(folder, path)
		b.Files = append(b.Files, BundledFile{path, info.Mode(), content})
		return err
	})
	return b, err
}

// Restore gives a pool that nobody uses yet the files of a bundle.
func (p *Pool) Restore(b Bundle) (err error) {
	if len(b.Modules) == 0 {
		return nil
	}
	f := &p.files
	f.folder, err = os.MkdirTemp("", folderPrefix)
	for i := 0; i < len(b.Files) && err == nil; i++ {
		path := filepath.Join(f.folder, b.Files[i].Path)
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			err = os.WriteFile(path, b.Files[i].Content, b.Files[i].Mode)
		}
	}
	if err != nil {
		return errStore.New("name", "of the session", "reason", err.Error())
	}
	for _, module := range b.Modules {
		f.modules = append(f.modules, f.folder+module)
	}
	f.hasData = b.HasData
	return nil
}
