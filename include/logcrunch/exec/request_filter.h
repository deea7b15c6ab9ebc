// In a file of several formats, restricts a query about requests to the records that are requests.
// FieldValidator makes the same choice among whole files.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "logcrunch/expr/field_requirements.h"
#include "logcrunch/format/record_format.h"
#include "logcrunch/plan/query_plan.h"

namespace logcrunch {

// Returns whether only a request has the field of `use`.
bool is_request_field(const FieldUse& use);

class RequestFilter {
 public:
  // What applies to the records of one layer.
  struct Rule {
    bool rejects_all = false;
    std::optional<Expr> condition;
    bool has_web_log = false;  // Some input is known to have requests.
    // Set, if not null, once the layer has a selected record.
    std::atomic<bool>* selection_flag = nullptr;
    // The rule holds only if the file has requests, which is not known yet. It rejects no record,
    // and `selection_flag` is set only for a selected record that it would reject.
    bool is_provisional = false;
    std::atomic<bool>* record_flag = nullptr;  // Set, if not null, once the layer has a record.

    [[nodiscard]] bool is_restrictive() const {
      return !is_provisional && (rejects_all || condition);
    }
  };

  // `uses` are the fields by which files are selected; `output_uses` those that the sink reads.
  RequestFilter(const ScanSpec& scan, std::vector<FieldUse> uses,
                const std::vector<FieldUse>& output_uses, bool has_web_log);

  // `layer` is one of the layers of `format`. Any thread may call it.
  Rule make_rule(const RecordFormat& format, const RecordFormat& layer);

  // Throws if counting clients would count syslog hosts for the requests in the padded `sample`.
  void check_sample(const RecordFormat& format, std::string_view sample,
                    const std::string& name) const;
  // Call after the scan. Throws if requests and other records were counted together.
  void check_selected_records() const;

 private:
  // `has_web_log` is as in Rule, and `is_web_query` holds if the requests have all of `uses_`.
  [[nodiscard]] Rule make_restriction(const RecordFormat& layer, bool has_web_log,
                                      bool is_web_query) const;
  // For a file without an envelope whose sample has no requests.
  Rule make_provisional_rule(const RecordFormat& layer);
  [[nodiscard]] bool is_web_query(const RecordFormat& format) const;

  bool prefers_web_logs_;
  std::vector<FieldUse> uses_;
  bool outputs_request_field_;
  bool counts_clients_;
  bool has_web_log_;
  std::atomic<bool> has_late_requests_ = false;
  std::atomic<bool> has_other_records_ = false;
};

}  // namespace logcrunch
