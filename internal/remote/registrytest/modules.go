package registrytest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"maps"
	"net/http"
	"path"
	"slices"
)

// PublishModule adds a version of NAMESPACE/NAME/SYSTEM, or replaces its files.
func (s *Server) PublishModule(module, version string, files map[string]string) {
	s.Serve(archivePath(module, version), TarGz(files))
	s.site.mu.Lock()
	defer s.site.mu.Unlock()
	if !slices.Contains(s.site.modules[module], version) {
		s.site.modules[module] = append(s.site.modules[module], version)
	}
}

func archivePath(module, version string) string {
	return path.Join("/archives", module, version+".tar.gz")
}

// module returns the module that a request's path names, and its published versions.
func (s *site) module(r *http.Request) (module string, versions []string) {
	module = path.Join(r.PathValue("namespace"), r.PathValue("name"), r.PathValue("system"))
	s.mu.Lock()
	defer s.mu.Unlock()
	return module, s.modules[module]
}

func (s *site) routeModules() {
	s.routes.HandleFunc("/v1/modules/{namespace}/{name}/{system}/versions", s.serveModuleVersions)
	s.routes.HandleFunc("/v1/modules/{namespace}/{name}/{system}/{version}/download", s.serveModuleLocation)
}

func (s *site) serveModuleVersions(w http.ResponseWriter, r *http.Request) {
	module, versions := s.module(r)
	if len(versions) == 0 {
		http.NotFound(w, r)
		return
	}
	var listed []object
	for _, version := range versions {
		listed = append(listed, object{"version": version})
	}
	writeJSON(w, object{"modules": []object{{"source": module, "versions": listed}}})
}

func (s *site) serveModuleLocation(w http.ResponseWriter, r *http.Request) {
	module, versions := s.module(r)
	if !slices.Contains(versions, r.PathValue("version")) {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("X-Terraform-Get", archivePath(module, r.PathValue("version")))
	w.WriteHeader(http.StatusNoContent)
}

// TarGz is [Tar], compressed.
func TarGz(files map[string]string) []byte {
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	_, err := compressed.Write(Tar(files))
	check(err)
	check(compressed.Close())
	return packed.Bytes()
}

// Tar packs files. It does not check their names, so that tests can make hostile archives.
func Tar(files map[string]string) []byte {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		check(archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))}))
		_, err := io.WriteString(archive, files[name])
		check(err)
	}
	check(archive.Close())
	return packed.Bytes()
}
