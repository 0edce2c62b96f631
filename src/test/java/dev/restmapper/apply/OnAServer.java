package dev.restmapper.apply;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Crds;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * A set named "set" with two namespaces and an API group of its own, on the mock or a real server.
 */
abstract class OnAServer {
  static final String PART_OF = "applyset.kubernetes.io/part-of";
  static final String KINDS = "applyset.kubernetes.io/contains-group-kinds";
  static final String NAMESPACES = "applyset.kubernetes.io/additional-namespaces";
  static final String TOOLING = "applyset.kubernetes.io/tooling";

  final String group = Crds.newGroup();
  final String home = group.replace(".example.com", "-home");
  final String away = group.replace(".example.com", "-away");
  final CustomResourceDefinition crd = Crds.widgets(group);
  final Traffic traffic = new Traffic();

  /** Somebody else, whose mapper tells the set's nothing. */
  MappedKubernetesClient admin;

  MappedKubernetesClient client;
  ApplySet set;

  abstract ConfigBuilder config();

  @BeforeEach
  void open() {
    admin = MappedKubernetesClient.wrap(Clients.of(config()));
    client = MappedKubernetesClient.wrap(Clients.intercepted(config().build(), traffic));
    admin.resource(namespace(home)).create();
    admin.resource(namespace(away)).create();
    set = builder().build();
  }

  @AfterEach
  void close() {
    client.close();
    admin.close();
    assertThat(traffic.allStepsRan()).as("every planned step has run").isTrue();
  }

  ApplySet.Builder builder() {
    return ApplySet.builder(client, home, "set");
  }

  /** The same set, as another process has it. */
  ApplySet elsewhere() {
    return ApplySet.builder(admin, home, "set").build();
  }

  ApplyResult apply(HasMetadata... items) {
    return set.apply(List.of(items));
  }

  static ApplyException failureOf(ThrowingCallable call) {
    return assertThatExceptionOfType(ApplyException.class).isThrownBy(call).actual();
  }

  /** Each item as {@code ACTION name}, with the kind in place of a missing name. */
  static List<String> actions(ApplyResult result) {
    return result.items().stream()
        .map(
            item -> item.action() + " " + (item.name().isEmpty() ? item.gvk().kind() : item.name()))
        .toList();
  }

  static String reason(ApplyResult result, int index) {
    return result.items().get(index).reason().orElseThrow();
  }

  ConfigMap parent() {
    return admin.configMaps().inNamespace(home).withName("set").get();
  }

  String recorded(String annotation) {
    return parent().getMetadata().getAnnotations().get(annotation);
  }

  String id() {
    return parent().getMetadata().getLabels().get("applyset.kubernetes.io/id");
  }

  <T extends HasMetadata> T live(T item) {
    return at(item).get();
  }

  <T extends HasMetadata> Resource<T> at(T item) {
    return admin
        .resource(item)
        .inNamespace(requireNonNullElse(item.getMetadata().getNamespace(), home));
  }

  void patch(HasMetadata item, String json) {
    at(item).patch(PatchContext.of(PatchType.JSON_MERGE), json.replace('\'', '"'));
  }

  void patchStatus(HasMetadata item, String status) {
    at(item)
        .subresource("status")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"status\": " + status.replace('\'', '"') + "}");
  }

  static Namespace namespace(String name) {
    return new NamespaceBuilder().withNewMetadata().withName(name).endMetadata().build();
  }

  static ConfigMap configMap(String name, String value) {
    return new ConfigMapBuilder()
        .withNewMetadata()
        .withName(name)
        .endMetadata()
        .addToData("key", value)
        .build();
  }

  static ConfigMap configMap(String name) {
    return configMap(name, "value");
  }

  static Secret secret(String namespace, String name) {
    return new SecretBuilder()
        .withNewMetadata()
        .withNamespace(namespace)
        .withName(name)
        .endMetadata()
        .build();
  }

  GenericKubernetesResource widget(String name) {
    return Crds.object(group + "/v1", "Widget", null, name);
  }

  static <T extends HasMetadata> T withFinalizer(T item) {
    item.addFinalizer("example.com/hold");
    return item;
  }

  static InputStream stream(String text) {
    return new ByteArrayInputStream(text.getBytes(UTF_8));
  }

  HasMetadata yaml(String text) {
    return admin.resource(text).item();
  }

  /** A CRD of Widgets that have just these integers in their spec. */
  HasMetadata strictCrd(String... fields) {
    return yaml(
        """
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: widgets.%1$s}
        spec:
          group: %1$s
          scope: Namespaced
          names: {kind: Widget, plural: widgets}
          versions:
          - name: v1
            served: true
            storage: true
            schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {%2$s}}}}}
        """
            .formatted(
                group, Stream.of(fields).map(f -> f + ": {type: integer}").collect(joining(", "))));
  }

  GenericKubernetesResource widgetWith(String name, String field) {
    GenericKubernetesResource widget = widget(name);
    widget.setAdditionalProperty("spec", Map.of(field, 1));
    return widget;
  }
}
