// Creates a table, puts a cell in it, and reads the cell back.
//
//   tusk run hbase_put.cpp

#include <tusk/table.h>

#include <algorithm>
#include <iostream>

int main() try {
  tusk::TableStore& store = tusk::DefaultTableStore();
  if (std::ranges::count(store.Tables(), "student") == 0) {
    store.Create({.name = "student", .families = {{"score", {{"VERSIONS", "3"}}}}});
  }
  const std::unique_ptr<tusk::Table> table = store.Open("student");
  table->Apply(tusk::Mutation("2015001").Put("score:Computer Science", "69"));

  const tusk::RowBatch found = table->Get("2015001");
  std::cout << found.row().Get("score:Computer Science").value_or("none") << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
