// The expression compiler for the records of one layer of a format.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "logcrunch/expr/expr_builder.h"
#include "logcrunch/expr/field_resolver.h"
#include "logcrunch/format/record_format.h"
#include "logcrunch/plan/query_plan.h"

namespace logcrunch {

struct LayerCompiler {
  LayerCompiler(const ScanSpec& scan, std::shared_ptr<const RecordFormat> layer_format)
      : format(std::move(layer_format)), compiler(scan.context), resolver(compiler, format.get()) {
    resolver.set_has_input_zone(scan.input.zone || format->utc || !format->zone_name.empty());
  }

  Node& compile_time() { return compiler.as_time(compiler.compile_value(make_field("time"))); }

  // Makes the next batches those of the file with this `context`, whose `time` need not be set.
  void set_file(const FileContext& context, const InputOptions& input,
                std::int64_t modification_time) {
    Evaluation& evaluation = compiler.evaluation;
    evaluation.file = context;
    evaluation.file.time = make_time_context(*format, input.zone, input.year, modification_time);
    ++evaluation.file_number;
  }

  std::shared_ptr<const RecordFormat> format;
  ExpressionCompiler compiler;
  FieldResolver resolver;
};

}  // namespace logcrunch
