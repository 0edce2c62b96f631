package dev.restmapper.testing;

import static dev.restmapper.testing.Api.METADATA_ONLY;
import static dev.restmapper.testing.Api.query;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.cache.CachedObject;
import dev.restmapper.cache.DynamicResourceCache;
import dev.restmapper.cache.KindView;
import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Selectors, pages and watches. */
interface ReadContract extends Contract {
  String JSON = "application/json";

  private static void createFour(Api api) {
    api.create("gizmos", "metadata: {name: d}").ok();
    api.create(
            "gizmos", "{metadata: {name: a, labels: {hue: red, x.io/rank: '1'}}, spec: {hue: red}}")
        .ok();
    api.create(
            "gizmos",
            "{metadata: {name: b, labels: {hue: blue, x.io/rank: '10'}}, spec: {hue: 'a,b'}}")
        .ok();
    api.create("gizmos", "metadata: {name: c, labels: {hue: '', in: in}}").ok();
  }

  /** Each row is a selector, a bar, and the names that it selects or the code of its refusal. */
  private static void checkSelectors(Api api, String path, String parameter, String rows) {
    for (String row : rows.lines().toList()) {
      String selector = row.substring(0, row.indexOf('|'));
      Api.Reply reply = api.get(path + "?" + query(parameter, selector));
      assertThat(reply.code() == 200 ? String.join("", reply.names()) : "" + reply.code())
          .as(selector)
          .isEqualTo(row.substring(row.indexOf('|') + 1));
    }
  }

  @Test
  default void labelSelectorsHaveTheFullGrammar() {
    run(
        api -> {
          createFour(api);
          checkSelectors(
              api,
              "gizmos",
              "labelSelector",
              """
              |abcd
                 |abcd
              hue=red|a
              hue = red|a
               hue==red |a
              hue != red|bcd
              hue=|c
              hue!=,hue|ab
              hue|abc
              ! hue|d
              hue in (red, blue)|ab
              hue in(red,)|ac
              hue in ()|c
              hue notin (red)|bcd
              in in (in)|c
              x.io/rank>1|b
              x.io/rank < 10|a
              hue>1|
              hue in (red,blue) , x.io/rank!=1|b
              hue=red,hue=blue|
              hue=red,|400
              ,hue|400
              hue red|400
              hue=red blue|400
              hue in red|400
              hue in (red|400
              !hue=red|400
              hue>red|400
              hue=-red|400
              =red|400
              a/b/c|400
              """);
        });
  }

  @Test
  default void fieldSelectorsKnowTheFieldsOfEachKind() {
    run(
        api -> {
          createFour(api);
          checkSelectors(
              api,
              "gizmos",
              "fieldSelector",
              """
              metadata.name=a|a
              metadata.name==a,|a
              metadata.name!=a,metadata.name!=b|cd
              metadata.namespace=elsewhere|
              spec.hue=red|a
              spec.hue=|cd
              spec.hue=a\\,b|b
              spec.size=1|400
              spec.hue|400
              spec.hue=a=b|400
              spec.hue in (red)|400
              """);
          api.create("secrets", "{metadata: {name: a}, type: x}").ok();
          api.create("secrets", "{metadata: {name: b}, type: z}").ok();
          api.create("secrets", "metadata: {name: c}").ok();
          checkSelectors(
              api, "secrets", "fieldSelector", "type=x|a\ntype!=x|bc\ntype=Opaque|c\ndata=x|400");
          api.create(
                  "events",
                  "{metadata: {name: e}, involvedObject: {kind: Pod, namespace: %s}, source: {component: c}}"
                      .formatted(api.namespace))
              .ok();
          checkSelectors(
              api, "events", "fieldSelector", "source=c,involvedObject.kind=Pod|e\nreason=x|");
        });
  }

  @Test
  default void aCollectionIsDeletedBySelector() {
    run(
        api -> {
          createFour(api);
          api.delete("gizmos?" + query("labelSelector", "hue in (red, blue)")).ok();
          assertThat(api.get("gizmos").names()).containsExactly("c", "d");
        });
  }

  @Test
  default void objectsEnterAndLeaveAWatchsSelection() {
    run(
        api -> {
          for (String selector :
              List.of(query("labelSelector", "hue in (red)"), "fieldSelector=spec.hue%3Dred")) {
            String hue = "{metadata: {labels: {hue: %1$s}}, spec: {hue: %1$s, size: %2$d}}";
            api.apply("gizmos/a?fieldManager=m", hue.formatted("red", 1)).ok();
            api.apply("gizmos/b?fieldManager=m", hue.formatted("blue", 1)).ok();
            try (WatchedEvents events = api.watch("gizmos?" + selector, JSON)) {
              events.expect("ADDED a");
              api.apply("gizmos/b?fieldManager=m", hue.formatted("blue", 2)).ok();
              api.apply("gizmos/b?fieldManager=m", hue.formatted("red", 2)).ok();
              api.apply("gizmos/b?fieldManager=m", hue.formatted("red", 3)).ok();
              JsonObject left = api.apply("gizmos/a?fieldManager=m", hue.formatted("tan", 1)).ok();
              JsonObject last = events.expect("ADDED b", "MODIFIED b", "DELETED a");
              assertThat(last.text("spec", "hue")).isEqualTo("red");
              assertThat(last.meta("resourceVersion")).isEqualTo(left.meta("resourceVersion"));
              api.delete("gizmos/a").ok();
              api.delete("gizmos/b").ok();
              events.expect("DELETED b");
            }
          }
        });
  }

  @Test
  default void pagesShowTheObjectsAsTheyWereAtTheFirst() {
    run(
        api -> {
          createFour(api);
          JsonObject first = api.get("gizmos?limit=1").ok();
          assertThat(first.number("metadata", "remainingItemCount")).isEqualTo(3);
          api.delete("gizmos/b").ok();
          api.create("gizmos", "metadata: {name: e}").ok();
          Api.Reply second = api.get("gizmos?limit=2&continue=" + first.meta("continue"));
          assertThat(second.names()).containsExactly("b", "c");
          Api.Reply third = api.get("gizmos?limit=2&continue=" + second.ok().meta("continue"));
          assertThat(third.names()).containsExactly("d");
          assertThat(third.ok().object("metadata")).doesNotContainKey("remainingItemCount");
          assertThat(third.ok().meta("continue")).isEmpty();
          assertThat(third.ok().meta("resourceVersion")).isEqualTo(first.meta("resourceVersion"));
          assertThat(api.get("gizmos?limit=1&labelSelector=hue").ok().object("metadata"))
              .doesNotContainKey("remainingItemCount");
          assertThat(
                  api.get(
                          "gizmos?resourceVersionMatch=Exact&resourceVersion="
                              + first.meta("resourceVersion"))
                      .names())
              .containsExactly("a", "b", "c", "d");
        });
  }

  @Test
  default void metadataCanBeReadAlone() {
    run(
        api -> {
          api.create("gizmos", "{metadata: {name: g}, spec: {hue: red}}").ok();
          JsonObject one = api.get("gizmos/g", METADATA_ONLY).ok();
          assertThat(one).containsOnlyKeys("apiVersion", "kind", "metadata");
          assertThat(api.get("gizmos", METADATA_ONLY + "List").ok().objects("items"))
              .containsExactly(one);
          try (WatchedEvents events = api.watch("gizmos", METADATA_ONLY)) {
            assertThat(events.expect("ADDED g")).isEqualTo(one);
          }
        });
  }

  @Test
  default void aWatchResumesFromAResourceVersionAndEndsAtItsTimeout() {
    run(
        api -> {
          api.create("gizmos", "metadata: {name: a}").ok();
          String version = api.get("gizmos").ok().meta("resourceVersion");
          api.create("gizmos", "metadata: {name: b}").ok();
          api.create("configmaps", "metadata: {name: other}").ok();
          api.patch("gizmos/b", "merge", "{spec: {size: 1}}").ok();
          api.delete("gizmos/a").ok();
          try (WatchedEvents events =
              api.watch("gizmos?timeoutSeconds=1&resourceVersion=" + version, JSON)) {
            events.expect("ADDED b", "MODIFIED b", "DELETED a", "END");
          }
        });
  }

  @Test
  default void theCachesOptionsAndDirectReadsWork() {
    run(
        api -> {
          createFour(api);
          GroupKind gizmo = new GroupKind("example.com", "Gizmo");
          try (var mapper = DynamicRestMapper.create(api.client);
              var all =
                  DynamicResourceCache.builder(api.client, mapper)
                      .onlyNamespaces(api.namespace)
                      .build();
              var some =
                  DynamicResourceCache.builder(api.client, mapper)
                      .kind(
                          gizmo,
                          kind ->
                              kind.version("v2")
                                  .metadataOnly()
                                  .labelSelector("hue notin (blue)")
                                  .fieldSelector("metadata.namespace=" + api.namespace))
                      .build()) {
            KindView view = some.view(gizmo);
            assertThat(view.list()).extracting(CachedObject::name).containsOnly("a", "c", "d");
            assertThat(view.list()).noneMatch(object -> object.json().contains("spec"));
            JsonObject entered = api.patch("gizmos/b", "merge", "{metadata: {labels: null}}").ok();
            some.awaitWrite(Json.convert(entered, GenericKubernetesResource.class));
            assertThat(view.get(api.namespace, "b")).isPresent();
            api.patch("gizmos/a", "merge", "{metadata: {labels: {hue: blue}}}").ok();
            Waits.until(() -> view.get(api.namespace, "a").isEmpty());
            assertThat(all.countDirect(gizmo)).hasValue(4);
          }
        });
  }
}
