/* The public face of the disk cache. */
#include "core/base/process.h"
#include "core/base/settings.h"
#include "core/compile/ledger.h"
#include "gpuplex/compile.h"

/* `folder->fd` is -1 if it does not exist. */
static gpx_status open_if_there(gpxi_folder *folder) {
  GPXI_TRY(gpxi_process_check());
  GPXI_TRY(gpxi_settings_check());
  gpx_status status = gpxi_folder_open_any(folder);
  return status == GPX_ERROR_NOT_FOUND ? GPX_OK : status;
}

gpx_status gpx_disk_cache_get_info(gpx_disk_cache_info *info) {
  GPXI_REQUIRE(info);
  gpxi_folder folder;
  GPXI_TRY(open_if_there(&folder));
  gpxi_usage usage = {0};
  if (folder.fd >= 0) {
    gpxi_folder_warn(gpxi_folder_check_trust(&folder));
    gpx_status status = gpxi_ledger_measure(&folder, &usage);
    gpxi_folder_close(&folder);
    GPXI_TRY(status);
  }
  gpx_disk_cache_info ours = {
      .folder = folder.path,
      .capacity = folder.capacity,
      .code_entries = usage.files[GPXI_FILE_CODE],
      .code_bytes = usage.bytes[GPXI_FILE_CODE],
      .tuning_entries = usage.files[GPXI_FILE_RECORD],
      .tuning_bytes = usage.bytes[GPXI_FILE_RECORD],
  };
  return gpxi_struct_out(info, &ours, sizeof ours,
                         GPXI_SIZE_THROUGH(gpx_disk_cache_info, tuning_bytes),
                         "gpx_disk_cache_info");
}

gpx_status gpx_disk_cache_clear(uint64_t flags) {
  if (flags & ~(uint64_t)GPX_CLEAR_KEEP_TUNING)
    return gpx_fail(GPX_ERROR_UNSUPPORTED,
                    "gpx_disk_cache_clear: flags 0x%llx need a newer gpuplex",
                    (unsigned long long)flags);
  gpxi_folder folder;
  GPXI_TRY(open_if_there(&folder));
  if (folder.fd < 0) return GPX_OK;
  gpx_status status = gpxi_ledger_clear(&folder, flags & GPX_CLEAR_KEEP_TUNING);
  gpxi_folder_close(&folder);
  return status;
}
