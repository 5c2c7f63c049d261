#include "policy/text/managed_content.h"

#include <boost/crc.hpp>
#include <utility>

#include "policy/text/utf8.h"

namespace policy {
namespace {

bool is_own_comment(const github::Comment& comment, const Identity& self, std::string_view kind, std::string_view of) {
  if (!self.is(comment.author)) return false;
  const auto marker = parse_marker(comment.body);
  return marker.kind == kind && marker.field("of") == of;
}

}  // namespace

std::string compute_digest(std::string_view text) {
  boost::crc_32_type digest;
  digest.process_bytes(text.data(), text.size());
  return fmt::format("{:08x}", digest.checksum());
}

const github::Comment* find_own_comment(const Thread& thread, const Identity& self, std::string_view kind,
                                        std::string_view of) {
  return find_element(thread.comments, [&](const auto& comment) { return is_own_comment(comment, self, kind, of); });
}

Effects plan_comment_update(const Thread& thread, const Identity& self, const std::string& text,
                            const HiddenMarker& marker) {
  if (thread.pull.is_locked) return {};
  const auto body = truncate_text(text, max_body - marker.text().size()) + marker.text();
  Effects effects;
  bool is_missing = !text.empty();
  for (const auto& comment : thread.comments) {
    if (!is_own_comment(comment, self, marker.kind, marker.field("of"))) continue;
    if (!std::exchange(is_missing, false)) {
      effects.emplace_back(DeleteComment{comment.id});
    } else if (comment.body != body) {
      effects.emplace_back(EditComment{comment.id, body});
    }
  }
  if (is_missing) effects.emplace_back(PostComment{thread.pull.number, body});
  return effects;
}

std::optional<github::Check> find_own_check(const std::vector<github::Check>& checks, std::string_view name,
                                            std::int64_t app_id) {
  std::optional<github::Check> latest;
  for (const auto& check : checks) {
    const bool is_own = check.name == name && (app_id == 0 || check.app_id == app_id);
    if (is_own && (!latest || check.id > latest->id)) latest = check;
  }
  return latest;
}

Effects plan_check_update(github::CheckReport report, const std::optional<github::Check>& existing) {
  constexpr size_t max_summary_size = 65'000, max_title_size = 140, max_annotation_count = 50;
  report.title = truncate_characters(report.title, max_title_size);
  report.summary = truncate_text(report.summary, max_summary_size);
  report.annotations.resize(std::min(report.annotations.size(), max_annotation_count));
  report.external_id +=
      "_" + compute_digest(fmt::format("{} {} {}", static_cast<int>(report.result), report.title, report.summary));
  // GitHub marks a run stale after 14 days of pending, which is parsed as `cancelled`.
  if (existing && existing->external_id == report.external_id && existing->result != github::CheckConclusion::cancelled)
    return {};
  // A completed run cannot return to pending, and an update appends annotations instead of replacing them.
  const bool can_update = existing && !existing->is_status && existing->result == github::CheckConclusion::pending;
  return {WriteCheck{std::move(report), can_update ? existing->id : 0}};
}

}  // namespace policy
