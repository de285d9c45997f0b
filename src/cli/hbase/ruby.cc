// mruby raises by longjmp, so nothing here calls Ruby code while it holds a C++ object.

#include "cli/hbase/ruby.h"

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/compile.h>
#include <mruby/hash.h>
#include <mruby/irep.h>
#include <mruby/string.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "base/strings.h"
#include "tusk/error.h"

// prelude.rb, compiled.
extern "C" const uint8_t kShellPrelude[];

namespace tusk::cli::hbase {
namespace {

std::string TextOf(mrb_value value) {
  return mrb_string_p(value) ? std::string(RSTRING_PTR(value), RSTRING_LEN(value)) : "";
}

// NOLINTNEXTLINE(misc-no-recursion): Ruby's own stack has bounded the depth.
Value FromRuby(mrb_state* state, mrb_value value) {
  if (mrb_nil_p(value)) return {};
  if (mrb_integer_p(value)) return Value::Integer(mrb_integer(value));
  if (mrb_string_p(value)) return Value::String(TextOf(value));
  const bool is_array = mrb_array_p(value);
  const bool is_hash = mrb_hash_p(value);
  if (!is_array && !is_hash) return Value::Boolean(mrb_test(value));
  Value group = {is_hash ? Value::Kind::kHash : Value::Kind::kArray};
  const mrb_value items = group.is_hash() ? mrb_hash_values(state, value) : value;
  const mrb_value keys = group.is_hash() ? mrb_hash_keys(state, value) : mrb_nil_value();
  for (mrb_int i = 0; i < RARRAY_LEN(items); ++i) {
    group.items.push_back(FromRuby(state, mrb_ary_entry(items, i)));
    if (group.is_hash()) group.keys.push_back(TextOf(mrb_ary_entry(keys, i)));
  }
  return group;
}

mrb_value ToRubyString(mrb_state* state, Text text) {
  return mrb_str_new(state, text.data(), std::ssize(text));
}

// A result that is an array has only strings.
mrb_value ToRuby(mrb_state* state, const Value& value) {
  if (value.is_nil()) return mrb_nil_value();
  if (value.kind == Value::Kind::kBoolean) return mrb_bool_value(value.AsBoolean());
  if (value.kind == Value::Kind::kInteger) return mrb_int_value(state, value.AsInteger());
  if (value.kind != Value::Kind::kArray) return ToRubyString(state, value.text);
  const mrb_value array = mrb_ary_new(state);
  for (const Value& item : value.items) mrb_ary_push(state, array, ToRubyString(state, item.text));
  return array;
}

bool IsUnfinished(const mrb_parser_state& parser) {
  if (parser.parsing_heredoc != nullptr || parser.lex_strterm != nullptr) return true;
  const Text message = parser.nerr > 0 ? parser.error_buffer[0].message : "";
  return std::ranges::any_of(
      std::initializer_list<Text>{"unexpected $end", "unexpected end of file", "meets end of file",
                                  "before EOF"},
      [message](Text sign) { return message.contains(sign); });
}

}  // namespace

struct Bindings {
  static Ruby& Of(mrb_state* state) { return *static_cast<Ruby*>(state->ud); }

  static mrb_value Commands(mrb_state* state, mrb_value /*self*/) {
    return ToRuby(state, Of(state).commands_);
  }

  // Returns how the command ended, and its result or its error.
  static mrb_value Run(mrb_state* state, mrb_value /*self*/) {
    mrb_value name;
    mrb_value arguments;
    mrb_get_args(state, "SA", &name, &arguments);
    const char* outcome = nullptr;
    Value result;
    try {
      result = Of(state).runner_(TextOf(name), FromRuby(state, arguments).items);
      outcome = result.kind == Value::Kind::kTable ? "table" : "done";
    } catch (const std::exception& error) {
      result = Value::String(error.what());
      outcome = "failed";
    }
    return mrb_assoc_new(state, mrb_symbol_value(mrb_intern_cstr(state, outcome)),
                         ToRuby(state, result));
  }

  static mrb_value Sleep(mrb_state* state, mrb_value /*self*/) {
    mrb_float seconds = 0;
    mrb_get_args(state, "f", &seconds);
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
    return mrb_nil_value();
  }
};

Ruby::Ruby(const std::vector<std::string>& commands, const std::vector<std::string>& argv,
           Runner runner)
    : state_(mrb_open()),
      context_(mrbc_context_new(state_)),
      commands_(Value::Strings(commands)),
      runner_(std::move(runner)) {
  state_->ud = this;
  context_->capture_errors = true;
  mrbc_filename(state_, context_, "(hbase)");
  mrb_define_method(state_, state_->kernel_module, "__commands", Bindings::Commands,
                    MRB_ARGS_NONE());
  mrb_define_method(state_, state_->kernel_module, "__run", Bindings::Run, MRB_ARGS_REQ(2));
  mrb_define_method(state_, state_->kernel_module, "__sleep", Bindings::Sleep, MRB_ARGS_REQ(1));
  mrb_define_global_const(state_, "ARGV", ToRuby(state_, Value::Strings(argv)));
  mrb_load_irep(state_, kShellPrelude);
  if (state_->exc != nullptr)
    throw Error(ErrorCode::kJobFailed, "start", "the shell", TakeException().text);
}

Ruby::~Ruby() {
  mrbc_context_free(state_, context_);
  mrb_close(state_);
}

Ruby::Outcome Ruby::Run(const std::string& code, size_t first_line, bool more_may_follow) {
  using Kind = Outcome::Kind;
  const int arena = mrb_gc_arena_save(state_);
  context_->lineno = 1;
  // Parsing declares variables, and only those of code that runs may be declared.
  mrbc_context trial = *context_;
  trial.syms = static_cast<mrb_sym*>(mrb_malloc(state_, sizeof(mrb_sym) * (trial.slen + 1)));
  std::copy_n(context_->syms, trial.slen, trial.syms);
  mrb_parser_state* const parser = mrb_parse_nstring(state_, code.data(), code.size(), &trial);
  Outcome outcome = {Kind::kDone};
  if (more_may_follow && (code.ends_with("\\\n") || IsUnfinished(*parser))) {
    outcome = {Kind::kUnfinished};
  } else if (parser->nerr > 0) {
    const mrb_parser_message& error = parser->error_buffer[0];
    outcome = {Kind::kFailed,
               Concat("SyntaxError: line ", first_line + error.lineno - 1, ": ", error.message)};
  }
  mrb_parser_free(parser);
  mrb_free(state_, trial.syms);

  if (outcome.kind == Kind::kDone) {
    mrb_value result = mrb_load_nstring_cxt(state_, code.data(), code.size(), context_);
    if (state_->exc == nullptr && !mrb_nil_p(result))
      result = mrb_funcall(state_, result, "inspect", 0);
    outcome = state_->exc == nullptr ? Outcome{Kind::kDone, TextOf(result)} : TakeException();
  }
  mrb_gc_arena_restore(state_, arena);
  return outcome;
}

Ruby::Outcome Ruby::TakeException() {
  const mrb_value exception = mrb_obj_value(std::exchange(state_->exc, nullptr));
  mrb_gc_protect(state_, exception);
  const std::string name = mrb_obj_classname(state_, exception);
  const mrb_value detail =
      mrb_funcall(state_, exception, name == "SystemExit" ? "status" : "message", 0);
  state_->exc = nullptr;
  if (mrb_integer_p(detail))
    return {Outcome::Kind::kExited, {}, static_cast<int>(mrb_integer(detail))};
  return {Outcome::Kind::kFailed, Concat(name, ": ", TextOf(detail))};
}

}  // namespace tusk::cli::hbase
