package dev.restmapper.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.support.Clients;
import dev.restmapper.support.KubeApiServer;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Sends the same seeded schemas and objects, valid and not, to a real server and to the mock. */
@Tag("slow")
class SchemaDifferentialIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private static final int SCALE = Boolean.getBoolean("faults.long") ? 8 : 1;
  private static final int WRITES = 40;

  @AutoClose
  private final KubernetesClient real =
      Clients.of(server.config("admin").withRequestRetryBackoffLimit(0));

  @AutoClose private final DiscoveryMockServer mock = DiscoveryMockServer.started();
  @AutoClose private final KubernetesClient mocked = MockContractTest.client(mock);
  private final Multiset<String> outcomes = TreeMultiset.create();
  private final SoftAssertions softly = new SoftAssertions();

  @AfterEach
  void report() {
    System.out.println(outcomes.size() + " requests: " + outcomes);
    softly.assertAll();
  }

  @Test
  void bothRefuseTheSameSchemas() {
    Api onReal = new Api(real, "schemas");
    Api onMock = new Api(mocked, "schemas");
    for (int seed = 0; seed < 400 * SCALE; seed++) {
      JsonObject crd = onReal.thingCrd(new RandomSchemas(seed, 0.05).root());
      Api.Reply expected = onReal.create(Api.CRDS + "?dryRun=All", crd);
      Api.Reply actual = onMock.create(Api.CRDS + "?dryRun=All", crd);
      outcomes.add("schema " + expected.code());
      softly
          .assertThat(actual.code())
          .as("seed %s: %s%s", seed, expected.body().text("message"), actual.body().text("message"))
          .isEqualTo(expected.code());
    }
    assertThat(List.of(outcomes.count("schema 201"), outcomes.count("schema 422")))
        .allMatch(count -> count > outcomes.size() / 4);
  }

  @Test
  void bothRefuseTheSameObjectsAndStoreTheSameForTheRest() {
    // A real server delays creates for 5 s after a CRD is established, so all come first.
    List<Api> onReal = install(real);
    List<Api> onMock = install(mocked);
    for (int seed = 0; seed < onReal.size(); seed++) {
      onReal.get(seed).await("GET", "things", "", 200);
      compare(seed, onReal.get(seed), onMock.get(seed));
    }
    for (String write : List.of("create", "update", "merge", "json", "apply", "status")) {
      assertThat(outcomes)
          .contains(write + (write.equals("create") ? " 201" : " 200"), write + " 422");
    }
    assertThat(outcomes).contains("update 400", "apply 500");
  }

  private static List<Api> install(KubernetesClient client) {
    return IntStream.range(0, 40 * SCALE)
        .mapToObj(
            seed -> {
              Api api = new Api(client, "objects" + seed);
              api.applyCrd(api.thingCrd(new RandomSchemas(seed, 0).root()), "").ok();
              return api;
            })
        .toList();
  }

  /** It stops at a schema's first difference, from which the others would follow. */
  private void compare(int seed, Api onReal, Api onMock) {
    JsonObject schema = new RandomSchemas(seed, 0).root();
    Random random = new Random(seed * 7919L);
    RandomValues values = new RandomValues(random);
    JsonObject live = JsonObject.EMPTY;
    for (int i = 0; i < WRITES; i++) {
      List<String> kinds =
          live.text("kind").equals("Thing")
              ? List.of("update", "merge", "json", "apply", "status", "status", "delete")
              : List.of("create", "apply");
      String kind = kinds.get(random.nextInt(kinds.size()));
      JsonObject object = values.object(schema, kind.equals("status") ? "spec" : "status");
      Function<Api, Api.Reply> write = write(kind, object, random);
      Api.Reply expected = write.apply(onReal);
      Api.Reply actual = write.apply(onMock);
      outcomes.add(kind + " " + expected.code());
      String where =
          "seed %s, write %s: %s %s\nto %s\nunder %s\nreal: %s\nmock: %s"
              .formatted(
                  seed,
                  i,
                  kind,
                  Json.write(object),
                  Json.write(live),
                  Json.write(schema),
                  expected.body().text("message"),
                  actual.body().text("message"));
      if (differ(onReal, onMock, where)) {
        return;
      }
      live = onReal.get("things/t").body();
      onMock.get("things/t");
      if (differ(onReal, onMock, where)) {
        return;
      }
    }
  }

  private boolean differ(Api onReal, Api onMock, String where) {
    softly.assertThat(last(onMock)).as(where).isEqualTo(last(onReal));
    return !softly.wasSuccess();
  }

  private static String last(Api api) {
    return Iterables.getLast(api.transcript.lines).replaceAll("#\\d+", "#");
  }

  private static Function<Api, Api.Reply> write(String kind, JsonObject object, Random random) {
    String query =
        "?fieldManager=m%s&fieldValidation=%s"
            .formatted(
                random.nextInt(2), List.of("", "Warn", "Ignore", "Strict").get(random.nextInt(4)));
    boolean ofStatus = kind.equals("status");
    String path = "things/t" + (ofStatus ? "/status" : "") + query;
    return switch (ofStatus ? List.of("update", "merge", "apply").get(random.nextInt(3)) : kind) {
      case "create" -> api -> api.create("things" + query, object.withMeta("name", "t"));
      case "update" ->
          api -> api.update(path, api.unrecorded("GET", "things/t", "").ok().withAll(object));
      case "merge" ->
          api -> api.send("PATCH", path, "application/merge-patch+json", Json.write(object));
      case "json" ->
          api ->
              api.send(
                  "PATCH",
                  path,
                  "application/json-patch+json",
                  Json.write(
                      List.of(
                          Api.yaml("{op: add, path: /spec}")
                              .with("value", object.object("spec")))));
      case "apply" -> api -> api.apply(path + "&force=true", object);
      default -> api -> api.delete("things/t");
    };
  }
}
