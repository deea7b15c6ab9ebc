// Files that no exit, not even SIGKILL, leaves behind: they have no name until they are published.
#pragma once

#include <string>
#include <string_view>

#include "logcrunch/input/descriptor.h"

namespace logcrunch {

class TemporaryFile {
 public:
  // In `directory`. Errors name `subject`.
  TemporaryFile(const std::string& directory, std::string subject);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  [[nodiscard]] int descriptor() const { return file_.get(); }
  void write(std::string_view bytes) { write_all(file_.get(), bytes, subject_); }

  // Flushes the bytes to disk and puts them at `path` in one step. A file that was there is
  // replaced, and its permissions kept.
  void publish(const std::string& path);

  // Says that it will never be published, so any name that it has can go at once.
  void keep_private();

 private:
  Descriptor file_;
  std::string subject_;
  std::string name_;  // Only on a file system that has no nameless files.
};

// $TMPDIR, or /tmp.
std::string temporary_directory();

}  // namespace logcrunch
