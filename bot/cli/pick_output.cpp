#include <nlohmann/json.hpp>

#include "bot/cli/pick.h"
#include "git/resolve/proposal.h"

namespace bot {

void run_pick(git::Repository& repository, const git::Commit& source, git::TreeId onto, bool propose,
              PickOutput& output) {
  output.pick = git::cherry_pick(repository, repository.get_change(source), onto, {output.onto, output.source});
  if (propose) output.proposals = git::propose_resolutions(repository, output.pick.conflicts);
  output.proposals.resize(output.pick.conflicts.size());
}

std::string format_json_line(const PickOutput& output) {
  using Json = nlohmann::ordered_json;
  Json line{{"source", output.source}, {"onto", output.onto}};
  if (output.error.empty()) {
    constexpr std::array results{"clean", "empty", "conflict"};
    line["result"] = results.at(static_cast<size_t>(output.pick.outcome));
    line["tree"] = output.pick.tree.hex();
    line["conflicts"] = Json::array();
    for (size_t i = 0; i < output.pick.conflicts.size(); ++i) {
      const auto& conflict = output.pick.conflicts[i];
      Json conflict_json{{"path", conflict.path}, {"kind", to_string(conflict.kind)}, {"proposal", nullptr}};
      if (const auto& edit = output.proposals[i])
        conflict_json["proposal"] = edit->entry ? edit->entry->id.hex() : "delete";
      line[conflict.has_no_destination ? "unplaced" : "conflicts"].push_back(std::move(conflict_json));
    }
  } else {
    line["result"] = "error";
    line["error"] = output.error;
  }
  if (output.commit) line["commit"] = output.commit.hex();
  if (!output.branch.empty()) line["branch"] = output.branch;
  return line.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace bot
