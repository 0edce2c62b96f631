package dev.restmapper;

import static dev.restmapper.support.SimulatedServer.DEPLOYMENT;
import static dev.restmapper.support.SimulatedServer.POD;
import static dev.restmapper.support.SimulatedServer.WIDGET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Logs;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

/** current, findAsync, loadOnStart and executor. */
class NonBlockingTest extends SimulatedTest {
  @Test
  void currentNeverWaitsAndSendsNothing() {
    DynamicRestMapper mapper = cold();
    assertThat(mapper.current()).isEmpty();
    clock.advance(60_000);
    assertThat(server.takeRequests()).isEmpty();
    DiscoverySnapshot loaded = mapper.snapshot();
    server.takeRequests();
    mapper.reset();
    assertThat(mapper.current()).containsSame(loaded);
    clock.advance(60_000);
    assertThat(server.takeRequests()).isEmpty();
  }

  @Test
  void findAsyncAnswersAsFindDoesAndReturnsBeforeAnyRequest() {
    DynamicRestMapper mapper = cold(options -> options.reloadLimit(1, Duration.ofHours(1)));
    var first = mapper.findAsync(POD.gvk().groupKind());
    assertThat(first).isNotDone();
    assertThat(server.takeRequests()).isEmpty();
    clock.advance(0);
    assertThat(first).isCompletedWithValue(Optional.of(POD));
    assertThat(mapper.findAsync(DEPLOYMENT.gvk())).isCompletedWithValue(Optional.of(DEPLOYMENT));

    var miss = mapper.findAsync(WIDGET.gvk());
    assertThat(miss).isNotDone();
    clock.advance(0);
    assertThat(miss).isCompletedWithValue(Optional.empty());
    assertThat(mapper.findAsync(WIDGET.gvk())).as("refused").isCompletedWithValue(Optional.empty());
    assertThat(mapper.status().throttledMisses()).isEqualTo(1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> mapper.findAsync(new GroupKind("a b", "X")));
  }

  @Test
  void findAsyncTimesOutAndEndsWithTheMapper() {
    DynamicRestMapper mapper = warm();
    server.override = path -> new CompletableFuture<>();
    var hung = mapper.findAsync(WIDGET.gvk());
    clock.advance(9999);
    assertThat(hung).isNotDone();
    var closed = mapper.findAsync(WIDGET.gvk());
    clock.advance(1);
    assertThatThrownBy(() -> hung.getNow(null))
        .hasCauseInstanceOf(DiscoveryUnavailableException.class)
        .hasMessageContaining("timed out");
    mapper.close();
    assertThatThrownBy(() -> closed.getNow(null)).hasCauseInstanceOf(IllegalStateException.class);
    assertThatIllegalStateException().isThrownBy(() -> mapper.findAsync(POD.gvk()));
  }

  @Test
  void loadOnStartReadsUntilAReadWorks() {
    server.failWith(503);
    DynamicRestMapper mapper = cold(DynamicRestMapper.Builder::loadOnStart);
    assertThat(server.takeRequests()).isEmpty();
    clock.advance(60_000);
    assertThat(mapper.current()).isEmpty();
    assertThat(server.takeRequests()).as("with back-off").hasSizeBetween(20, 40);
    server.failWith(0);
    clock.advance(8000);
    assertThat(mapper.current().orElseThrow().mappings()).containsExactly(POD, DEPLOYMENT);
    assertThat(clock.pendingTasks()).isZero();
  }

  @Test
  void callbacksRunOnTheExecutorAndLookupsDoNotNeedIt() {
    Queue<Runnable> executor = new ArrayDeque<>();
    DynamicRestMapper mapper = warm(options -> options.executor(executor::add));
    List<Object> heard = new ArrayList<>();
    mapper.subscribe(heard::add);
    var unused = mapper.findAsync(WIDGET.gvk()).thenAccept(heard::add);
    var unusedToo = mapper.awaitKind(WIDGET.gvk(), Duration.ofSeconds(1)).thenAccept(heard::add);
    server.served.add(WIDGET);
    assertThat(mapper.find(WIDGET.gvk())).contains(WIDGET);
    clock.advance(5000);
    assertThat(heard).isEmpty();
    executor.forEach(Runnable::run);
    assertThat(heard).hasSize(3).contains(Optional.of(WIDGET), WIDGET);
  }

  @Test
  void anExecutorThatRefusesLosesNothing() {
    Executor full =
        task -> {
          throw new RejectedExecutionException();
        };
    DynamicRestMapper mapper = warm(options -> options.executor(full));
    try (Logs logs = new Logs()) {
      List<MappingChange> changes = new ArrayList<>();
      mapper.subscribe(changes::add);
      clock.advance(0);
      server.served.add(WIDGET);
      var found = mapper.findAsync(WIDGET.gvk());
      clock.advance(0);
      assertThat(found).isCompletedWithValue(Optional.of(WIDGET));
      assertThat(changes).hasSize(2);
      assertThat(logs.warnings()).singleElement().asString().contains("executor refused");
    }
  }
}
