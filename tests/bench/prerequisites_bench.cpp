// Measures the prerequisite search on real conflicts: its cost relative to a pick, and its success rate. Each pick and
// each search reopens the repository, as the service does. The clone is not modified.
#include <algorithm>
#include <ctime>
#include <fstream>
#include <sstream>

#include "git/merge/cherry_pick.h"
#include "git/odb/object_store.h"
#include "git/resolve/prerequisites.h"

namespace {

double get_cpu_milliseconds(auto&& work) {
  const auto start = std::clock();
  work();
  return 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

double get_percentile(std::vector<double> values, size_t percent) {
  if (values.empty()) throw std::runtime_error("the table holds no case that conflicts");
  std::ranges::sort(values);
  return values[(values.size() - 1) * percent / 100];
}

struct Figures {
  std::vector<double> picks;
  std::vector<double> searches;
  /// Conflicts by the number of prerequisites found.
  std::map<size_t, size_t> found;
};

void measure(const std::string& clone, git::CommitId source_id, git::CommitId onto, Figures& figures) {
  git::Repository repository{clone};
  const git::ObjectTransaction uncommitted_transaction{repository.objects()};
  const auto source = repository.commit(source_id);
  const auto change = repository.get_change(source);
  git::Pick picked;
  figures.picks.push_back(
      get_cpu_milliseconds([&] { picked = git::cherry_pick(repository, change, repository.commit(onto).tree); }));
  if (picked.outcome != git::PickStatus::conflict) return;

  git::Repository fresh{clone};
  figures.searches.push_back(get_cpu_milliseconds(
      [&] { ++figures.found[git::find_prerequisites(fresh, {change, source.parents.at(0), onto}).size()]; }));
}

}  // namespace

int main(int argc, char** argv) try {
  std::ifstream table{argc == 3 ? argv[2] : ""};
  if (!table) throw std::runtime_error("usage: prerequisites_bench CLONE TABLE, whose lines start with two commit ids");
  Figures figures;
  for (std::string line, source, onto; std::getline(table, line);) {
    std::istringstream{line} >> source >> onto;
    const std::array ids{git::CommitId::parse(source), git::CommitId::parse(onto)};
    if (ids[0] && ids[1]) measure(argv[1], *ids[0], *ids[1], figures);
  }

  const double search = get_percentile(figures.searches, 50);
  const double pick = get_percentile(figures.picks, 50);
  const size_t conflicts = figures.searches.size();
  fmt::print("{} picks, median {:.2f} ms\n", figures.picks.size(), pick);
  fmt::print("{} searches, median {:.1f} ms ({:.0f} picks), 90th percentile {:.1f} ms, longest {:.1f} ms\n", conflicts,
             search, search / pick, get_percentile(figures.searches, 90), get_percentile(figures.searches, 100));
  const size_t explained = conflicts - figures.found[0];
  fmt::print("{} explained ({}%)\n", explained, (100 * explained + conflicts / 2) / conflicts);
  for (const auto& [size, count] : figures.found)
    if (size > 0) fmt::print("  {} by a set of {}\n", count, size);
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "prerequisites_bench: %s\n", failure.what());
  return 2;
}
