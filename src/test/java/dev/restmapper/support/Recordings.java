package dev.restmapper.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.internal.discovery.DeletedCrds;
import dev.restmapper.internal.discovery.MockAwareDiscovery;
import dev.restmapper.internal.discovery.ProofRequest;
import dev.restmapper.internal.discovery.ReadResult;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.mapping.DiscoverySnapshot;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.zip.GZIPInputStream;

/** Documents recorded from real servers. */
public final class Recordings {
  public static final KubernetesSerialization JSON = new KubernetesSerialization();

  private Recordings() {}

  public static String text(String name) {
    try (InputStream raw = Recordings.class.getResourceAsStream("/" + name);
        InputStream in = name.endsWith(".gz") ? new GZIPInputStream(raw) : raw) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Path to body, from a folder with {@code api.json} and {@code apis.json}. */
  public static Map<String, String> aggregated(String folder) {
    return Map.of("/api", text(folder + "/api.json"), "/apis", text(folder + "/apis.json"));
  }

  /** Path to body, from a folder with {@code legacy.json}. */
  public static Map<String, String> legacy(String folder) {
    Map<?, ?> parsed = JSON.unmarshal(text(folder + "/legacy.json"), Map.class);
    Map<String, String> bodies = new HashMap<>();
    parsed.forEach((path, body) -> bodies.put((String) path, JSON.asJson(body)));
    return bodies;
  }

  /** Reads the documents as a mapper does. */
  public static ReadResult read(Map<String, String> bodies) {
    SimulatedServer server = new SimulatedServer();
    server.override =
        path ->
            SimulatedServer.reply(
                bodies.containsKey(path) ? 200 : 404, bodies.getOrDefault(path, "not found"));
    return read(server);
  }

  /** Reads everything once, as for a lookup that hits. */
  public static ReadResult read(SimulatedServer server) {
    FakeScheduler clock = new FakeScheduler(1);
    CompletableFuture<ReadResult> reading =
        new MockAwareDiscovery(
                server, clock, Config.empty(), new DeletedCrds(clock), SECONDS.toNanos(4))
            .read(ReadScope.ALL, catalog -> new ProofRequest(false, Set.of(), Set.of()));
    clock.advance(0);
    return reading.getNow(null);
  }

  public static DiscoverySnapshot snapshot(Map<String, String> bodies) {
    ReadResult reading = read(bodies);
    assertThat(reading.error()).isNull();
    return reading.catalog().snapshot();
  }
}
