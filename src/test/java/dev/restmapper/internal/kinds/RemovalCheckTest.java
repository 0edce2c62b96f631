package dev.restmapper.internal.kinds;

import static dev.restmapper.support.SimulatedServer.WIDGET;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.internal.kinds.RemovalCheck.Held;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.support.FakeScheduler;
import org.junit.jupiter.api.Test;

class RemovalCheckTest {
  private final FakeScheduler clock = new FakeScheduler(1);
  private boolean confirmed;
  private final RemovalCheck check =
      new RemovalCheck((mapping, watched) -> confirmed, clock::nanoTime);

  private void assertNotKnown(Held held) {
    assertThatThrownBy(() -> check.absent(held)).isInstanceOf(DiscoveryUnavailableException.class);
  }

  @Test
  void objectsOutweighAnAbsenceUntilTheirWatchHasBeenDownForTwoMinutes() {
    check.served(WIDGET);
    assertNotKnown(Held.UNWATCHED);
    clock.advance(3_600_000);
    assertNotKnown(Held.WATCHED);
    clock.advance(119_000);
    assertNotKnown(Held.UNWATCHED);
    clock.advance(1000);
    assertThatCode(() -> check.absent(Held.UNWATCHED)).doesNotThrowAnyException();
  }

  @Test
  void anOrdinaryOrConfirmedDeletionIsAcceptedAtOnce() {
    check.served(WIDGET);
    assertThatCode(() -> check.absent(Held.NONE)).doesNotThrowAnyException();
    check.served(WIDGET);
    assertNotKnown(Held.WATCHED);
    confirmed = true;
    assertThatCode(() -> check.absent(Held.WATCHED)).doesNotThrowAnyException();
  }
}
