package dev.restmapper.internal.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.support.FakeScheduler;
import dev.restmapper.support.SimulatedResource;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CrdWatchTest implements CrdWatch.Listener {
  private final FakeScheduler clock = new FakeScheduler(1);
  private final SimulatedResource server = new SimulatedResource(clock, 1);
  private final CrdWatch watch = new CrdWatch(server, clock, this);
  private final List<String> hints = new ArrayList<>();

  @Test
  void renewalsGiveNoHintAndSoCauseNoRead() {
    server.put("", "widgets.example.com", "");
    watch.start();
    clock.advance(3_600_000);
    assertThat(server.watches()).hasSizeGreaterThan(45);
    assertThat(hints).containsExactly("resumed", "connected true");
  }

  @Test
  void aListAfterAnExpiryHintsAtTheDifferences() {
    List.of("same", "changed", "gone").forEach(name -> server.put("", name + ".example.com", ""));
    watch.start();
    clock.advance(1000);
    hints.clear();
    server.silenceConnections();
    server.put("", "changed.example.com", "again");
    server.delete("", "gone.example.com");
    server.compact();
    clock.advance(90_000);
    assertThat(hints).containsExactly("written changed", "deleted gone");
  }

  @Test
  void aForbiddenWatchAsksLessAndLessOftenAndStillSeesAGrant() {
    server.rejection = request -> SimulatedResource.status(403, 0);
    watch.start();
    clock.advance(120_000);
    assertThat(watch.state()).isEqualTo(CrdWatch.State.FORBIDDEN);
    server.requests.clear();
    clock.advance(3_600_000);
    assertThat(server.requests).hasSizeBetween(60, 120);
    server.rejection = request -> null;
    clock.advance(61_000);
    assertThat(watch.state()).isEqualTo(CrdWatch.State.ACTIVE);
  }

  @Override
  public void written(String group, String plural) {
    hints.add("written " + plural);
  }

  @Override
  public void deleted(String group, String plural) {
    hints.add("deleted " + plural);
  }

  @Override
  public void resumed() {
    hints.add("resumed");
  }

  @Override
  public void connected(boolean active) {
    hints.add("connected " + active);
  }
}
