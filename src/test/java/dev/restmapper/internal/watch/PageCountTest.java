package dev.restmapper.internal.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.support.FakeScheduler;
import dev.restmapper.support.SimulatedResource;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PageCountTest {
  @Test
  void aReplyThatFallsSilentFailsOnceAndFreesItsConnection() {
    FakeScheduler clock = new FakeScheduler(1);
    SimulatedResource server = new SimulatedResource(clock, 1);
    var widgets = new GroupVersionResource("example.com", "v1", "widgets");
    List<Object> outcomes = new ArrayList<>();
    PageCount.send(
        server,
        clock,
        new Selection(widgets, null, "", "", true).list(1, ""),
        outcomes::add,
        failure -> outcomes.add(failure.describe()));
    clock.advance(0);
    server.silenceConnections();
    clock.advance(600_000);
    assertThat(outcomes).containsExactly("the reply broke off");
    assertThat(server.openRequests()).isZero();
  }
}
