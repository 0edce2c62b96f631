package dev.restmapper.apply;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Crds;
import dev.restmapper.support.Logs;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The contracts on the mock, and the faults that only it can stage. */
@Tag("http")
class ApplySetTest {
  private static final GroupKind SECRET = new GroupKind("", "Secret");
  private static final GroupKind CONFIG_MAP = new GroupKind("", "ConfigMap");

  @AutoClose private static final DiscoveryMockServer server = DiscoveryMockServer.started();

  private static ConfigBuilder mockConfig() {
    try (KubernetesClient any = server.createClient()) {
      return new ConfigBuilder(any.getConfiguration())
          .withRequestRetryBackoffLimit(2)
          .withRequestRetryBackoffInterval(1);
    }
  }

  @BeforeEach
  void reset() {
    server.reset();
  }

  @Nested
  class Applying extends ApplyingContract {
    @Override
    ConfigBuilder config() {
      return mockConfig();
    }

    private List<Secret> secrets(int count) {
      return IntStream.range(0, count).mapToObj(i -> secret(home, "s" + i)).toList();
    }

    @Test
    void eightItemsAreUnderWayAtATimeAndProgressComesOnTheCallersThread() {
      CyclicBarrier eight = new CyclicBarrier(8);
      AtomicInteger unreported = new AtomicInteger();
      LongAccumulator most = new LongAccumulator(Math::max, 0);
      traffic.beforeEach =
          request -> {
            if (request.startsWith("PATCH")) {
              most.accumulate(unreported.incrementAndGet());
              assertThatCode(() -> eight.await(30, SECONDS)).doesNotThrowAnyException();
            }
          };
      Set<Thread> threads = new HashSet<>();
      builder()
          .onProgress(
              item -> {
                threads.add(Thread.currentThread());
                unreported.decrementAndGet();
              })
          .build()
          .apply(secrets(32));

      assertThat(most.get()).isEqualTo(8);
      assertThat(unreported).hasValue(0);
      assertThat(threads).containsExactly(Thread.currentThread());
    }

    @Test
    void aListenerThatThrowsStopsNothing() {
      ApplySet noisy =
          builder()
              .onProgress(
                  item -> {
                    throw new IllegalStateException("mine");
                  })
              .build();
      try (Logs logs = new Logs()) {
        assertThat(actions(noisy.apply(secrets(2)))).containsExactly("CREATED s0", "CREATED s1");
        assertThat(logs.warnings()).hasSize(2);
      }
    }

    @Test
    void anInterruptEndsTheCallAndPrunesNothing() {
      apply(configMap("old"));
      ApplySet interrupting =
          builder().onProgress(item -> Thread.currentThread().interrupt()).build();
      assertThatThrownBy(() -> interrupting.apply(secrets(40))).hasMessageContaining("Interrupted");
      assertThat(Thread.interrupted()).isTrue();
      assertThat(traffic.matching("PATCH .*/secrets/.*")).hasSizeLessThanOrEqualTo(9);
      assertThat(live(configMap("old"))).isNotNull();
    }

    @ParameterizedTest
    @ValueSource(ints = {429, 500, 503})
    void aRequestIsRepeatedAsTheClientsSettingsSay(int code) {
      server.failNext(2, "patch", SECRET, code);
      assertThat(actions(set.apply(secrets(1)))).containsExactly("CREATED s0");
    }

    @Test
    void inAnOutageOnlyTheFirstRequestsAreRepeated() {
      server.failNext(1000, "patch", SECRET, 503);
      assertThat(failureOf(() -> set.apply(secrets(50))))
          .hasMessageContainingAll("50 of 50", "HTTP 503");
      assertThat(traffic.matching("PATCH .*")).hasSizeBetween(50 + 2, 50 + 8 * 2);
    }

    @Test
    void aServerThatStillGoesByTheOldSchemaIsAskedAgain() {
      apply(strictCrd("size"), widget("w"));
      server.failNext(1, "patch", new GroupKind(group, "Widget"), 422);
      assertThat(actions(apply(strictCrd("size", "depth"), widgetWith("w", "depth"))))
          .contains("CHANGED w");
    }

    @Test
    void whatCannotBeRecordedIsNotWritten() {
      apply(secret(home, "s"));
      server.failNext(1, "patch", CONFIG_MAP, 403);
      ApplyResult result = failureOf(() -> apply(secret(home, "t"), secret(away, "far"))).result();
      assertThat(actions(result)).containsExactly("CREATED t", "FAILED far");
      assertThat(live(secret(away, "far"))).isNull();
    }

    @Test
    void whatCannotBeListedIsNotRecorded() {
      server.failNext(1, "list", SECRET, 403);
      assertThat(actions(failureOf(() -> apply(configMap("a"), secret(away, "s"))).result()))
          .containsExactly("CREATED a", "FAILED s");
      assertThat(parent().getMetadata().getAnnotations())
          .contains(entry(KINDS, "ConfigMap"), entry(NAMESPACES, ""));
    }

    @Test
    void theResultIsATableWithALineForEachItem() {
      server.failNext(1, "patch", SECRET, 403);
      ApplyResult result =
          failureOf(() -> apply(configMap("a"), secret(home, "two\nlines"))).result();
      assertThat(
              result
                  .toString()
                  .replace(home, "n".repeat(home.length()))
                  .replaceAll("n{7,} +|NAMESPACE +", "NS ")
                  .lines())
          .containsExactly(
              "ACTION    KIND        NS NAME        NOTE",
              "CREATED   ConfigMap   NS a",
              "FAILED    Secret      NS two lines   failNext has made this request to patch secrets fail (HTTP 403)");
    }
  }

  @Nested
  class Pruning extends PruningContract {
    @Override
    ConfigBuilder config() {
      return mockConfig();
    }

    @ParameterizedTest
    @ValueSource(ints = {403, 404, 503})
    void aKindThatCannotBeListedStaysInTheRecordAndFails(int code) {
      apply(configMap("a"), configMap("b"), secret(away, "s"));
      server.failNext(1000, "list", SECRET, code);

      ApplyResult result = failureOf(() -> apply(configMap("a"))).result();

      assertThat(actions(result)).containsOnly("UNCHANGED a", "FAILED Secret", "PRUNED b");
      assertThat(parent().getMetadata().getAnnotations())
          .contains(entry(KINDS, "ConfigMap,Secret"), entry(NAMESPACES, away));
      failureOf(set::delete);
      assertThat(recorded(KINDS)).isEqualTo("Secret");
    }

    @Test
    void aKindWhoseGroupIsDownStaysInTheRecordAndFailsOnce() {
      Crds.install(admin, crd);
      GenericKubernetesResource far = Crds.object(group + "/v1", "Widget", away, "w");
      elsewhere().apply(List.of(configMap("a"), far));
      server.makeUnavailable(group);

      assertThat(actions(failureOf(() -> apply(configMap("a"))).result()))
          .containsExactly("UNCHANGED a", "FAILED Widget");
      server.makeAvailable(group);
      assertThat(actions(apply(configMap("a")))).containsExactly("UNCHANGED a", "PRUNED w");
    }

    @Test
    void aMemberThatCannotBeDeletedStaysInTheRecordAndFailsInAPlanToo() {
      apply(configMap("a"), secret(away, "s"));
      server.failNext(2, "delete", SECRET, 403);
      assertThat(actions(failureOf(() -> set.plan(List.of(configMap("a")))).result()))
          .contains("FAILED s");
      assertThat(actions(failureOf(() -> apply(configMap("a"))).result())).contains("FAILED s");
      assertThat(actions(apply(configMap("a")))).contains("PRUNED s");
    }

    @Test
    void aDroppedKindThatCannotBeListedAgainIsPutBack() {
      apply(configMap("a"), secret(home, "s"));
      traffic.before("PATCH .*/configmaps/set.*", () -> server.failNext(1, "list", SECRET, 403));
      failureOf(() -> apply(configMap("a")));
      assertThat(recorded(KINDS)).isEqualTo("ConfigMap,Secret");
    }
  }

  @Nested
  class Waiting extends WaitingContract {
    private static final String JOB =
        "{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {}}";

    @Override
    ConfigBuilder config() {
      return mockConfig();
    }

    @Test
    void aJobThatIsDeletedOnceItIsCompleteStaysReady() {
      HasMetadata job = yaml("---\n" + JOB);
      HasMetadata last = yaml("---\n" + JOB.replace("name: j", "name: last"));
      String complete = "{'conditions': [{'type': 'Complete', 'status': 'True'}]}";
      apply(job, last);
      traffic.before(
          ".*watch=true.*",
          () -> {
            patchStatus(job, complete);
            at(job).delete();
            patchStatus(last, complete);
          });
      set.awaitReady(Duration.ofMinutes(1));
      assertThat(live(job)).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"list", "watch"})
    void aMissingRightEndsTheWait(String verb) {
      apply(yaml("---\n" + JOB));
      server.failNext(1000, verb, new GroupKind("batch", "Job"), 403);
      assertThatThrownBy(() -> set.awaitReady(Duration.ofMinutes(1)))
          .isExactlyInstanceOf(KubernetesClientException.class)
          .hasMessageContainingAll("Cannot " + verb + " Job.batch", "HTTP 403");
    }
  }
}
