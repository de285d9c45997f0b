// Each department's average salary, from one table into another.
//
//   tusk run dept_avg_salary.cpp table:emp table:statistics

#include <tusk/table_job.h>

namespace mr = tusk::mr;

// Averages cannot be combined, but sums and counts can. Whole cents add up in any order.
struct Payroll {
  int64_t cents = 0;
  int64_t people = 0;

  static void Combine(Payroll& total, Payroll next) {
    mr::Sum::Combine(total.cents, next.cents);
    total.people += next.people;
  }
};

struct ReadSalary : mr::TableMapper<int32_t, Payroll> {
  static tusk::Scan Reads() { return {.columns = {"empinfo:deptno", "empinfo:salary"}}; }

  static void Map(const tusk::Row& row, Context& context) {
    const std::optional<int32_t> department = row.Get<int32_t>("empinfo:deptno");
    const std::optional<float> salary = row.Get<float>("empinfo:salary");
    const bool is_plausible = salary && *salary >= 0 && *salary < 1e12;
    if (!department || !is_plausible) {
      return context.BadRecord("needs a department, and a salary from 0 to a trillion");
    }
    context.Write(*department,
                  {.cents = static_cast<int64_t>(*salary * 200.0 + 1) / 2, .people = 1});
  }
};

struct WriteAverage : mr::TableReducer<int32_t, Payroll> {
  static void Reduce(int32_t department, Values parts, Context& context) {
    Payroll all;
    for (const Payroll part : parts) Payroll::Combine(all, part);
    const double average = static_cast<double>(all.cents) / 100 / static_cast<double>(all.people);
    context.Write(tusk::Mutation(tusk::ToBytes(department))
                      .Put("emp_stat:dept_avg_sal", tusk::ToBytes(static_cast<float>(average))));
  }
};

struct AverageSalary {
  using Mapper = ReadSalary;
  using Combiner = Payroll;
  using Reducer = WriteAverage;
};

int main(int argc, char** argv) { return mr::Main<AverageSalary>(argc, argv); }
