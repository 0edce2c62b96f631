package dev.restmapper;

import static dev.restmapper.support.SimulatedServer.GADGET;
import static dev.restmapper.support.SimulatedServer.WIDGET;
import static dev.restmapper.support.SimulatedServer.reply;
import static java.util.Collections.frequency;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.internal.wire.Reply;
import dev.restmapper.mapping.RestMapping;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Background reads behind a balancer that sends some requests to a server that is restarting. */
class HedgingTest extends SimulatedTest {
  private static final String GROUP = "/apis/example.com";
  private static final String V1 = GROUP + "/v1";

  private final List<CompletableFuture<Reply>> held = new ArrayList<>();

  @BeforeEach
  void serveWidgets() {
    server.served.add(WIDGET);
  }

  /** A mapper whose next poll is due within 30 s, and the one after that in no less than 50 s. */
  private DynamicRestMapper polling() {
    return warm(options -> options.pollInterval(Duration.ofSeconds(30)));
  }

  private void hold(String path, int times) {
    server.override =
        asked -> {
          if (!asked.equals(path) || held.size() == times) {
            return null;
          }
          held.add(new CompletableFuture<>());
          return held.get(held.size() - 1);
        };
  }

  /** Runs to the first request of the next poll, and returns the requests of that instant. */
  private List<String> startOfPoll() {
    List<String> requests = List.of();
    for (int millis = 0; millis < 30_000 && requests.isEmpty(); millis++) {
      clock.advance(1);
      requests = server.takeRequests();
    }
    return requests;
  }

  private static List<RestMapping> mappings(DynamicRestMapper mapper) {
    return mapper.current().orElseThrow().mappings();
  }

  @ParameterizedTest
  @CsvSource({"/api, 1", "/apis, 1", "/apis, 2", V1 + ", 1", V1 + ", 2", GROUP + ", 2"})
  void aHeldRequestDelaysADeletionOnlyUntilItIsSentAgain(String path, int times) {
    DynamicRestMapper mapper = polling();
    server.served.remove(WIDGET);
    hold(path, times);
    assertThat(startOfPoll()).containsOnlyOnce(path);
    assertThat(mappings(mapper)).contains(WIDGET);
    clock.advance(150L * times);
    assertThat(mappings(mapper)).doesNotContain(WIDGET);
    assertThat(held).hasSize(times).allMatch(CompletableFuture::isCancelled);
  }

  @ParameterizedTest
  @CsvSource({"3, 300", "4, 450"})
  void theThirdAndFourthTriesGoTogether(int times, int millis) {
    DynamicRestMapper mapper = polling();
    server.served.remove(WIDGET);
    hold("/apis", times);
    startOfPoll();
    clock.advance(millis - 1);
    assertThat(mappings(mapper)).contains(WIDGET);
    clock.advance(1);
    assertThat(mappings(mapper)).doesNotContain(WIDGET);
    assertThat(held).hasSize(times);
  }

  @Test
  void aRequestIsSentFiveTimesAtMost() {
    polling();
    hold("/apis", 100);
    startOfPoll();
    clock.advance(9000);
    assertThat(held).hasSize(5);
  }

  @Test
  void closingDropsEveryTry() {
    DynamicRestMapper mapper = polling();
    hold("/apis", 100);
    startOfPoll();
    clock.advance(150);
    mapper.close();
    clock.advance(1000);
    assertThat(held).hasSize(2).allMatch(CompletableFuture::isCancelled);
  }

  @ParameterizedTest
  @CsvSource({V1 + ", 503", GROUP + ", 503", V1 + ", 403", GROUP + ", 403"})
  void aProofThatAStartingServerRefusesIsAskedForOnceMore(String path, int code) {
    DynamicRestMapper mapper = polling();
    server.served.remove(WIDGET);
    server.override = asked -> asked.equals(path) ? reply(code, "starting") : null;
    assertThat(startOfPoll()).filteredOn(path::equals).hasSize(2);
    assertThat(mappings(mapper)).contains(WIDGET);
  }

  @Test
  void aLoneServerThatKeepsRefusingIsAskedOnceARead() {
    polling();
    server.startWithout("example.com");
    startOfPoll();
    clock.advance(20_000);
    List<String> requests = server.takeRequests();
    assertThat(frequency(requests, V1)).isPositive().isEqualTo(frequency(requests, "/apis 304"));
  }

  @Test
  void aRootThatGets503IsNotAskedForAgain() {
    polling();
    server.failWith(503);
    assertThat(startOfPoll()).containsExactly("/api", "/apis");
  }

  @Test
  void aServerThatIsAlwaysSlowGetsNoExtraRequests() {
    delay(Map.of("/api", 700, "/apis", 900));
    polling();
    clock.advance(45_000);
    assertThat(server.takeRequests()).containsExactly("/api 304", "/apis 304");
  }

  @Test
  void oneSlowReplyDoesNotDelayTheNextTry() {
    polling();
    delay(Map.of("/apis", 100));
    startOfPoll();
    hold("/api", 100);
    startOfPoll();
    clock.advance(150);
    assertThat(held).hasSize(2);
  }

  @Test
  void aLargeRootIsNotAskedForAgainWhileItComes() {
    delay(Map.of("/apis", 900));
    DynamicRestMapper mapper = polling();
    delay(Map.of());
    assertThat(startOfPoll()).containsExactly("/api 304", "/apis 304");
    server.served.add(GADGET);
    delay(Map.of("/apis", 900));
    assertThat(startOfPoll()).containsExactly("/api 304", "/apis");
    clock.advance(900);
    assertThat(server.takeRequests()).isEmpty();
    assertThat(mappings(mapper)).contains(GADGET);
  }

  @Test
  void aMissSendsNothingTwice() {
    DynamicRestMapper mapper = warm();
    hold("/apis", 100);
    var miss = mapper.findAsync(GADGET.gvk());
    clock.advance(5000);
    assertThat(held).hasSize(1);
    assertThat(miss).isNotDone();
  }

  @Test
  void aLegacyPollSendsNothingTwiceToAnExtensionServer() {
    server.aggregated = false;
    polling();
    hold(V1, 100);
    startOfPoll();
    clock.advance(5000);
    assertThat(held).hasSize(1);
  }
}
