package dev.restmapper;

import static dev.restmapper.support.SimulatedServer.POD;
import static dev.restmapper.support.SimulatedServer.WIDGET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.internal.concurrent.ThreadScheduler;
import dev.restmapper.support.Logs;
import dev.restmapper.support.SimulatedServer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The system refuses threads for a while, as it does at a container's limit on processes. */
class ThreadRefusalTest {
  @ParameterizedTest
  @ValueSource(strings = {"timer", "worker", "callback", "restmapper"})
  void workGoesOnOnceThreadsStartAgain(String refusedName) throws Exception {
    AtomicBoolean refusing = new AtomicBoolean(true);
    CountDownLatch refused = new CountDownLatch(1);
    UnaryOperator<ThreadFactory> limited =
        factory ->
            body -> {
              Thread thread = factory.newThread(body);
              if (refusing.get() && thread.getName().contains(refusedName)) {
                refused.countDown();
                throw new OutOfMemoryError("unable to create native thread");
              }
              return thread;
            };
    SimulatedServer server = new SimulatedServer();
    try (Logs logs = new Logs();
        var mapper =
            DynamicRestMapper.builder(SimulatedTest.UNCONNECTED)
                .build(server, new ThreadScheduler("restmapper", limited))) {
      CompletableFuture<MappingChange> heard = new CompletableFuture<>();
      mapper.subscribe(heard::complete);
      refused.await();
      refusing.set(false);
      assertThat(mapper.find(WIDGET.gvk())).isEmpty();
      assertThat(heard.get().added()).contains(POD);
      assertThat(logs.warnings()).singleElement().asString().contains("Cannot start a thread");
    }
  }
}
