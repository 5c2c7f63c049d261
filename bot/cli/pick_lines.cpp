#include <sstream>

#include "bot/cli/pick.h"
#include "git/odb/repository_pool.h"

namespace bot {
namespace {

constexpr size_t max_line_size = 8192;

struct NumberedLine {
  size_t number;
  std::string text;
};

/// Returns nullopt at the end of the input. A line over `max_line_size` is truncated to one byte more than that.
std::optional<std::string> read_line(std::istream& in) {
  std::array<char, max_line_size + 2> buffer;
  in.getline(buffer.data(), buffer.size());
  if (in.bad()) throw std::system_error(errno, std::generic_category(), "cannot read standard input");
  if (in.gcount() == 0) return std::nullopt;
  // `gcount` includes the newline, if one was extracted.
  std::string line(buffer.data(), in.gcount() - (in.good() ? 1 : 0));
  if (in.fail()) {
    in.clear();
    in.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return line;
}

/// Blocks for one line, and also returns the lines that are already buffered. Returns no line at the end of the input.
std::vector<NumberedLine> read_waiting_lines(std::istream& in, size_t& lines_read) {
  constexpr size_t max_lines = 512;
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::vector<NumberedLine> lines;
  while (lines.empty() || (lines.size() < max_lines && in.rdbuf()->in_avail() > 0)) {
    auto line = read_line(in);
    if (!line) break;
    auto& text = *line;
    if (++lines_read == 1 && text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    if (text.find_first_not_of(" \t\r") != std::string::npos) lines.push_back({lines_read, text});
  }
  return lines;
}

PickOutput process_line(git::Repository& repository, const NumberedLine& line, bool propose) {
  PickOutput output;
  try {
    if (line.text.size() > max_line_size)
      throw git::Error(fmt::format("the line exceeds the limit of {} bytes", max_line_size));
    if (line.text.contains('\0')) throw git::Error("the line contains a NUL byte; use UTF-8, not UTF-16");
    std::istringstream fields{line.text};
    if (std::string extra; !(fields >> output.source >> output.onto) || fields >> extra)
      throw git::Error("expected two revisions, SOURCE ONTO");
    const auto source = repository.commit(repository.resolve(output.source));
    run_pick(repository, source, repository.commit(repository.resolve(output.onto)).tree, propose, output);
  } catch (const std::exception& failure) {
    output.error = fmt::format("line {}: {}", line.number, failure.what());
  }
  return output;
}

}  // namespace

void pick_lines(const PickOptions& options, std::istream& in, std::ostream& out) {
  git::RepositoryPool pool{options.directory};
  size_t lines_read = 0;
  for (std::vector<NumberedLine> lines; !(lines = read_waiting_lines(in, lines_read)).empty();) {
    std::vector<std::string> outputs(lines.size());
    pool.run(lines.size(), [&](git::Repository& repository, size_t i) {
      outputs[i] = format_json_line(process_line(repository, lines[i], options.propose));
    });
    for (const auto& output : outputs) out << output << '\n';
    if (!out.flush()) throw std::runtime_error("cannot write the results to standard output");
  }
}

}  // namespace bot
