#include "fs/local/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <filesystem>
#include <memory>

#include "base/interrupt.h"
#include "base/lazy_library.h"
#include "tusk/file_system.h"

namespace tusk {
namespace {

// libarchive turns names into the thread's encoding, and the default one has only ASCII.
class Utf8Locale {
 public:
  Utf8Locale()
      : locale_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), earlier_(uselocale(locale_)) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    uselocale(earlier_);
    if (locale_ != nullptr) freelocale(locale_);
  }

 private:
  locale_t locale_;
  locale_t earlier_;
};

}  // namespace

void Unpack(const std::string& archive, Text shown, const std::string& folder, mode_t file_mode) {
  static const LazyLibrary library("libarchive.so.13");
  const Utf8Locale locale;
  const std::unique_ptr<::archive, decltype(&archive_read_free)> reader(
      TUSK_FIND(library, archive_read_new)(), TUSK_FIND(library, archive_read_free));
  const auto check = [&](int status) {
    if (status == ARCHIVE_OK) return;
    const char* const cause = TUSK_FIND(library, archive_error_string)(reader.get());
    throw Error(ErrorCode::kCorrupt, "unpack", shown,
                cause == nullptr ? "it is damaged" : Escape(cause));
  };
  check(TUSK_FIND(library, archive_read_support_filter_gzip)(reader.get()));
  check(TUSK_FIND(library, archive_read_support_format_tar)(reader.get()));
  check(TUSK_FIND(library, archive_read_support_format_zip)(reader.get()));
  constexpr size_t kReadSize = size_t{64} << 10;
  check(TUSK_FIND(library, archive_read_open_filename)(reader.get(), archive.c_str(), kReadSize));

  std::filesystem::create_directory(folder);
  archive_entry* entry = nullptr;
  for (int status = 0; (status = TUSK_FIND(library, archive_read_next_header)(
                            reader.get(), &entry)) != ARCHIVE_EOF;) {
    CheckInterrupt();
    check(status);
    const char* const name = TUSK_FIND(library, archive_entry_pathname)(entry);
    if (name == nullptr) check(ARCHIVE_FATAL);
    TUSK_FIND(library, archive_entry_copy_pathname)(entry, JoinPath(folder, name).c_str());
    if (const char* const target = TUSK_FIND(library, archive_entry_hardlink)(entry)) {
      TUSK_FIND(library, archive_entry_copy_hardlink)(entry, JoinPath(folder, target).c_str());
    }
    const bool is_folder = TUSK_FIND(library, archive_entry_filetype)(entry) == AE_IFDIR;
    TUSK_FIND(library, archive_entry_set_perm)(entry, is_folder ? 0700 : file_mode);
    check(TUSK_FIND(library, archive_read_extract)(
        reader.get(), entry,
        ARCHIVE_EXTRACT_TIME | ARCHIVE_EXTRACT_SECURE_NODOTDOT | ARCHIVE_EXTRACT_SECURE_SYMLINKS));
  }
}

}  // namespace tusk
