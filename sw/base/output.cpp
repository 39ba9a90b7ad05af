#include "sw/base/output.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "sw/base/error.hpp"
#include "sw/base/number.hpp"

namespace pto {

namespace fs = std::filesystem;

void refuse_output(const fs::path& path, std::string_view cause) {
  throw InputError(fmt::format("{}: cannot be written: {}", path.string(), cause));
}

void refuse_output(const fs::path& path, int error) {
  refuse_output(path, std::generic_category().message(error));
}

// The links are followed one at a time, because the last may dangle or lead to a descriptor.
// Opening /dev/stdout afresh would lose its offset, and overwrite a log that it appends to.
Destination::Destination(const fs::path& given) {
  constexpr int kMostLinks = 40;
  if (given.empty()) refuse_output(given, "it has no name");
  std::error_code absent;
  path = given == "-" ? "/proc/self/fd/1" : fs::absolute(given);
  for (int links = 0; fs::is_symlink(path, absent); ++links) {
    if (fs::equivalent(path.parent_path(), "/proc/self/fd", absent)) {
      descriptor = parse_number(path.filename().native());
      break;
    }
    if (links == kMostLinks) refuse_output(given, ELOOP);
    path = path.parent_path() / fs::read_symlink(path);
  }
  if (fs::is_directory(path, absent)) refuse_output(given, "it is a folder");
  in_place = descriptor || fs::is_other(path, absent);
}

ScratchFolder::ScratchFolder(const fs::path& parent, const fs::path& owner) {
  std::string name = parent / ".pto-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) refuse_output(owner, errno);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)), destination_(path_) {
  const char* const target = destination_.path.c_str();
  if (destination_.descriptor) {
    (void)std::fflush(stdout);
    file_.reset(fdopen(dup(*destination_.descriptor), "w"));
  } else if (destination_.in_place) {
    file_.reset(std::fopen(target, "w"));
  } else if (access(target, W_OK) == 0 || errno == ENOENT) {
    scratch_.emplace(destination_.path.parent_path(), path_);
    file_.reset(std::fopen(scratch_->file().c_str(), "w"));
  }
  if (!file_) refuse_output(path_, errno);
}

void OutputFile::check(bool succeeded) {
  if (!succeeded && error_ == 0) error_ = errno;
}

void OutputFile::write(std::string_view bytes) {
  if (bytes.empty()) return;
  check(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
}

std::streamsize OutputFile::xsputn(const char* bytes, std::streamsize count) {
  write({bytes, static_cast<size_t>(count)});
  return error_ == 0 ? count : 0;
}

OutputFile::int_type OutputFile::overflow(int_type byte) {
  check(std::fputc(byte, file_.get()) != EOF);
  return error_ == 0 ? byte : traits_type::eof();
}

void OutputFile::commit() {
  if (struct stat old{}; scratch_ && stat(destination_.path.c_str(), &old) == 0) {
    // Only root can give a file away, and some file systems have no modes.
    std::ignore = fchown(fileno(file_.get()), old.st_uid, old.st_gid);
    (void)fchmod(fileno(file_.get()), old.st_mode & ALLPERMS);
  }
  check(std::fclose(file_.release()) == 0);
  if (scratch_ && error_ == 0) {
    check(std::rename(scratch_->file().c_str(), destination_.path.c_str()) == 0);
  }
  scratch_.reset();
  if (error_ != 0) refuse_output(path_, error_);
}

}  // namespace pto
