#include "policy/sync/consistency.h"

#include "policy/text/strings.h"

namespace policy {
namespace {

struct ReflectionTest {
  const ThreadReads& reads;
  Time event_time;

  bool is_pull_unread_or_newer() const { return !reads.pull || reads.pull->updated_at > event_time; }

  bool operator()(const CommentCreated& event) const {
    return !reads.comments || std::ranges::contains(*reads.comments, event.comment);
  }
  bool operator()(const LabelAdded& event) const {
    return is_pull_unread_or_newer() || contains_name(reads.pull->labels, event.label);
  }
  bool operator()(const ReviewChanged& event) const {
    return !reads.reviews || std::ranges::any_of(*reads.reviews, [&](const github::Review& review) {
      return review.id == event.review && (!event.is_dismissed || review.verdict == github::Review::Verdict::dismissed);
    });
  }
  bool operator()(const HeadPushed& event) const {
    return is_pull_unread_or_newer() || !reads.pull->open || reads.pull->head_sha == event.head;
  }
  bool operator()(const PullStateChanged& event) const {
    return is_pull_unread_or_newer() || reads.pull->merged_at || get_pull_state(*reads.pull) == event.state;
  }
  bool operator()(const GateReady&) const { return true; }
};

}  // namespace

bool is_reflected(const ObservationRecord& record, const ThreadReads& reads) {
  return std::visit(ReflectionTest{reads, record.event_time}, record.observation.event);
}

std::vector<Observation> list_unobserved_triggers(const std::vector<Observation>& triggers,
                                                  const std::vector<Observation>& observations) {
  auto unobserved = triggers;
  std::erase_if(unobserved, [&](const Observation& trigger) { return std::ranges::contains(observations, trigger); });
  return unobserved;
}

std::optional<Time> find_stale_read_retry(const std::vector<ObservationRecord>& records,
                                          const std::map<PullNumber, ThreadReads>& reads, Time now) {
  constexpr Duration min_delay = std::chrono::milliseconds{250};
  std::optional<Time> retry_at;
  for (const auto& record : records) {
    const auto thread = reads.find(record.observation.thread);
    if (thread == reads.end() || is_reflected(record, thread->second)) continue;
    const Time time =
        std::min<Time>(now + std::max(now - record.observed_at, min_delay), record.observed_at + observation_lifetime);
    retry_at = std::min(time, retry_at.value_or(time));
  }
  return retry_at;
}

}  // namespace policy
