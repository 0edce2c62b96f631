package dev.restmapper.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Logs;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One object that cannot be parsed, transformed or indexed, among others that can. */
@Tag("fabric8")
class BadObjectsIT extends OnARealServer {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  BadObjectsIT() {
    super(server);
  }

  private void install(String... names) {
    Crds.install(admin, crd);
    Stream.of(names).forEach(name -> Crds.put(admin, crd, "a", name));
  }

  /** It sends text, because the client could not write such an object, or read the reply. */
  private void put(String name, String spec) {
    String json = "[{\"op\":\"add\",\"path\":\"/spec\",\"value\":" + spec + "}]";
    String url = admin.getMasterUrl() + "apis/" + group + "/v1/namespaces/a/widgets/" + name;
    var request =
        admin
            .getHttpClient()
            .newHttpRequestBuilder()
            .uri(url)
            .patch("application/json-patch+json", json);
    var reply = admin.getHttpClient().sendAsync(request.build(), String.class).join();
    assertThat(reply.isSuccessful()).as(reply.body()).isTrue();
  }

  private static String badSpec(String fault) {
    return switch (fault) {
      case "deep" -> "{\"list\":" + "[".repeat(1500) + "]".repeat(1500) + "}";
      case "long key" -> "{\"list\":[{\"" + "k".repeat(60_000) + "\":1}]}";
      default -> "{\"tier\":1}";
    };
  }

  private static List<String> tierOf(GenericKubernetesResource widget) {
    return Collections.singletonList(widget.<String>get("spec", "tier").strip());
  }

  private void openWith(String usersCode) {
    open(
        "admin",
        options ->
            switch (usersCode) {
              case "index" -> options.everyKind(kind -> kind.index("tier", BadObjectsIT::tierOf));
              case "transform" -> options.transform(w -> tierOf(w).isEmpty() ? null : w);
              default -> options;
            });
  }

  @ParameterizedTest
  @CsvSource({
    "deep, none",
    "deep, index",
    "long key, none",
    "long key, transform",
    "number, index",
    "number, transform"
  })
  void onlyReadsOfThatObjectFail(String fault, String usersCode) {
    install("bad", "good");
    put("bad", badSpec(fault));
    put("good", "{\"tier\":\"web\"}");
    apply("b", "other", widget -> widget.setAdditionalProperty("spec", Map.of("tier", "db")));
    try (Logs logs = new Logs()) {
      openWith(usersCode);
      cache.subscribe(widget, events);
      Waits.until(() -> cache.status(widget).state() != CacheState.SYNCING);
      assertThat(cache.get(widget, "a", "good")).isPresent();
      assertThat(cache.list(widget, "b")).hasSize(1);
      assertThat(cache.view(widget).list()).hasSize(3);
      assertThatThrownBy(() -> cache.get(widget, "a", "bad"))
          .isInstanceOf(KubernetesClientException.class)
          .hasMessageContaining("Widget a/bad");
      assertThatThrownBy(() -> cache.list(widget)).hasMessageContaining("Widget a/bad");
      events.expect("add a/good v1", "add b/other v1");

      // A handler hears of the object while it can be read, and its events add up.
      put("bad", "{\"tier\":\"web\"}");
      put("bad", badSpec(fault));
      put("bad", "{\"tier\":\"db\"}");
      put("bad", badSpec(fault));
      events.expect("add a/bad v1", "update a/bad v1");
      admin.raw("/apis/" + group + "/v1/namespaces/a/widgets/bad", "DELETE", null);
      events.expect("(delete|lost) a/bad v1");
      assertThat(cache.list(widget)).hasSize(2);
      assertThat(logs.warnings()).singleElement().asString().contains("Widget a/bad");
      assertThat(requests).filteredOn(request -> request.contains("limit=")).hasSize(1);
    }
  }

  @Test
  void anObjectThatTurnsBadKeepsItsKeysSoThatItIsNotTakenForGone() {
    install("one", "two");
    put("one", "{\"tier\":\"web\"}");
    put("two", "{\"tier\":\"db\"}");
    openWith("index");
    KindView view = cache.view(widget);
    CachedObject before = view.get("a", "one").orElseThrow();
    put("one", badSpec("number"));
    Waits.until(() -> !view.get("a", "one").orElseThrow().equals(before));
    assertThat(view.byIndex("tier", "db")).extracting(CachedObject::name).containsExactly("two");
    assertThatThrownBy(Iterables.getOnlyElement(view.byIndex("tier", "web"))::json)
        .hasMessageContainingAll("Widget a/one", "the index tier failed");
  }
}
