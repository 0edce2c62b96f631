package dev.restmapper;

import static dev.restmapper.support.SimulatedServer.GADGET;
import static dev.restmapper.support.SimulatedServer.WIDGET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.restmapper.internal.kinds.MapperInternals;
import dev.restmapper.internal.kinds.Presence;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.SimulatedServer;
import java.util.Collections;
import org.junit.jupiter.api.Test;

class ExpectedKindTest extends SimulatedTest {
  private static boolean has(DynamicRestMapper mapper, RestMapping mapping) {
    return mapper.current().orElseThrow().find(mapping.gvk()).isPresent();
  }

  @Test
  void allMissingKindsShareOneConditionalRequestEveryFiveSeconds() {
    DynamicRestMapper mapper = warm();
    mapper.expectKind(WIDGET.gvk());
    mapper.expectKind(GADGET.gvk());
    clock.advance(5000);
    server.takeRequests();

    clock.advance(60_000);
    assertThat(server.takeRequests()).isEqualTo(Collections.nCopies(12, "/apis 304"));
  }

  @Test
  void readsPauseWhileTheKindIsServedAndEndWithTheLastRegistration() {
    DynamicRestMapper mapper = warm();
    Registration first = mapper.expectKind(WIDGET.gvk());
    Registration second = mapper.expectKind(WIDGET.gvk());
    server.served.add(WIDGET);
    clock.advance(5000);
    assertThat(has(mapper, WIDGET)).isTrue();
    server.takeRequests();
    clock.advance(60_000);
    assertThat(server.takeRequests()).isEmpty();

    server.served.remove(WIDGET);
    mapper.refresh();
    first.close();
    first.close();
    server.takeRequests();
    clock.advance(10_000);
    assertThat(server.takeRequests()).containsExactly("/apis 304", "/apis 304");

    second.close();
    clock.advance(60_000);
    assertThat(server.takeRequests()).isEmpty();
  }

  @Test
  void legacyDiscoveryFindsItInAGroupThatIsServedAlready() {
    server.aggregated = false;
    server.served.add(SimulatedServer.kind("example.com", "v1", "Other"));
    DynamicRestMapper mapper = warm();
    mapper.expectKind(WIDGET.gvk());
    clock.advance(5000);
    server.served.add(WIDGET);
    clock.advance(5000);
    assertThat(has(mapper, WIDGET)).isTrue();
  }

  @Test
  void aStartingServerDoesNotEndAnOutage() {
    DynamicRestMapper mapper = warm();
    mapper.expectKind(WIDGET.gvk());
    server.failWith(503);
    clock.advance(10_000);
    server.served.add(WIDGET);
    server.startWithout("example.com");
    server.failWith(0);
    clock.advance(30_000);
    assertThat(MapperInternals.of(mapper).current(WIDGET.gvk().groupKind(), "v1", false))
        .isInstanceOf(Presence.Unknown.class);

    server.startWithout();
    clock.advance(10_000);
    assertThat(has(mapper, WIDGET)).isTrue();
  }

  @Test
  void itCountsAsFirstUseAndChecksItsArgument() {
    DynamicRestMapper mapper = cold();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> mapper.expectKind(new GroupVersionKind("a/b", "v1", "Widget")));
    mapper.expectKind(WIDGET.gvk());
    clock.advance(0);
    assertThat(mapper.current()).isPresent();
    mapper.close();
    assertThatIllegalStateException().isThrownBy(() -> mapper.expectKind(WIDGET.gvk()));
  }
}
