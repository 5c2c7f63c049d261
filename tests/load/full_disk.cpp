#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "tests/load/stress.h"

namespace load {
namespace {

/// A small file system that only this process and its children see.
class SmallDisk {
 public:
  SmallDisk() {
    const auto user = geteuid();
    const auto group = getegid();
    check_system_call(unshare(user == 0 ? CLONE_NEWNS : CLONE_NEWNS | CLONE_NEWUSER));
    if (user != 0) {
      std::ofstream("/proc/self/setgroups") << "deny";
      std::ofstream("/proc/self/uid_map") << fmt::format("{0} {0} 1", user);
      std::ofstream("/proc/self/gid_map") << fmt::format("{0} {0} 1", group);
    }
    check_system_call(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr));
    check_system_call(mount("tmpfs", directory_.path().c_str(), "tmpfs", 0, "size=32m"));
  }
  SmallDisk(const SmallDisk&) = delete;
  ~SmallDisk() { umount2(directory_.path().c_str(), MNT_DETACH); }

  std::string operator/(const std::string& name) const { return directory_.path() / name; }

  void fill_disk_except(size_t bytes) const {
    std::ofstream(*this / "ballast", std::ios::app) << std::string(space(directory_.path()).available - bytes, 'x');
  }
  void free_disk_space() const { std::filesystem::remove(*this / "ballast"); }

 private:
  static void check_system_call(int result) {
    if (result != 0)
      throw std::system_error(errno, std::generic_category(), "making a small disk, in a mount namespace");
  }
  fake_github::TempDirectory directory_;
};

void lose_no_accepted_delivery(const SmallDisk& disk) {
  LoadFixture fixture(1);
  const Deliveries deliveries(fixture);
  ServiceProcess service(CHERRYBOT_BINARY, fixture.github, {{"--data-dir", disk / "deliveries"}});
  service.start();
  fixture.wait_for_backports(service, std::chrono::minutes{1});
  fixture.github.interceptor.inject({.request = ".", .status = 503, .times = fake_github::RequestInterceptor::always});
  disk.fill_disk_except(size_t{1} << 20);

  std::vector<int> accepted;
  int refused = 0;
  for (int index = 0; index < 1000; ++index) {
    const int status = deliveries.send(service.port(), index);
    if (status / 100 == 2) accepted.push_back(index);
    refused += status == 503 ? 1 : 0;
  }
  expect_at_least("deliveries answered 2xx as the disk filled", static_cast<double>(accepted.size()), 1);
  expect_at_least("answered 503", refused, 1);
  expect_at_most("answered otherwise", static_cast<double>(1000 - accepted.size() - refused), 0);
  service.stop(SIGKILL);
  disk.free_disk_space();
  expect_at_most("answered 2xx, and not on disk after kill -9",
                 static_cast<double>(deliveries.count_lost(service, accepted)), 0);
}

void resume_after_disk_space_freed(const SmallDisk& disk) {
  LoadFixture fixture(2);
  ServiceProcess service(CHERRYBOT_BINARY, fixture.github,
                         {{"--data-dir", disk / "backports"}, {"--sync-interval", "5"}});
  service.start();
  fixture.github.webhooks.set_target_ports({service.port()});
  fixture.github.webhooks.deliver_in_background();
  for (int i = 0; i < 20; ++i) {
    if (i == 5) disk.fill_disk_except(0);
    fixture.merge_and_request(i % 2);
  }
  std::this_thread::sleep_for(std::chrono::seconds{5});
  print_measurement("backports opened before room was made", static_cast<double>(fixture.opened()));
  disk.free_disk_space();
  fixture.wait_for_backports(service, std::chrono::minutes{3});
  fixture.expect_each_done_once();
  expect_clean_stop(service);
}

}  // namespace

void check_full_disk() {
  fmt::print("A full disk\n");
  const SmallDisk disk;
  lose_no_accepted_delivery(disk);
  resume_after_disk_space_freed(disk);
}

}  // namespace load
