package dev.restmapper.bench;

import static java.util.stream.Collectors.toMap;

import dev.restmapper.support.Crds;
import dev.restmapper.support.Recordings;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.CustomResourceDefinitionContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * What a schema adds to a write on the mock, against the same object of a kind that has none. The
 * parts are a map, because each item of a keyed list would get an owner only with a schema.
 */
final class MockWrites {
  private static final String SCHEMA =
      """
      type: object
      properties:
        spec:
          type: object
          required: [parts]
          properties:
            parts:
              type: object
              maxProperties: 20
              additionalProperties:
                type: object
                required: [name]
                properties:
                  name: {type: string, maxLength: 63, pattern: '^[a-z]([-a-z0-9]*[a-z0-9])?$'}
                  size: {type: integer, minimum: 0}
                  hue: {type: string, enum: [red, tan], default: red}
      """;

  private int writes;

  private MockWrites() {}

  static List<String> measure() throws Exception {
    List<String> rows = new ArrayList<>();
    try (DiscoveryMockServer server = DiscoveryMockServer.started();
        KubernetesClient client = server.createClient()) {
      CustomResourceDefinition validated = Crds.widgets("validated.example.com");
      validated
          .getSpec()
          .getVersions()
          .get(0)
          .getSchema()
          .setOpenAPIV3Schema(Recordings.JSON.unmarshal(SCHEMA, JSONSchemaProps.class));
      client.resource(validated).create();
      CustomResourceDefinition bare = Crds.widgets("bare.example.com");
      server.expectCustomResource(CustomResourceDefinitionContext.fromCrd(bare));
      MockWrites bench = new MockWrites();
      for (String verb : List.of("create", "apply")) {
        Consumer<Resource<GenericKubernetesResource>> write =
            verb.equals("create") ? Resource::create : Resource::serverSideApply;
        rows.add(
            Pairs.compare(
                "A validated " + verb + " on the mock, against one with no schema",
                2000,
                1000,
                () -> bench.time(client, validated, verb, write),
                () -> bench.time(client, bare, verb, write)));
      }
    }
    return rows;
  }

  /** Each apply changes every part of one object. */
  private double time(
      KubernetesClient client,
      CustomResourceDefinition crd,
      String verb,
      Consumer<Resource<GenericKubernetesResource>> write) {
    String name = verb.equals("create") ? "w" + writes : "applied";
    writes++;
    GenericKubernetesResource object =
        Crds.object(crd.getSpec().getGroup() + "/v1", "Widget", "test", name);
    object.setAdditionalProperty(
        "spec",
        Map.of(
            "parts",
            IntStream.range(0, 10)
                .boxed()
                .collect(
                    toMap(
                        i -> "p" + i,
                        i -> Map.of("name", "part-" + i, "size", writes, "hue", "tan")))));
    var resource =
        client
            .genericKubernetesResources(CustomResourceDefinitionContext.fromCrd(crd))
            .resource(object);
    long begin = System.nanoTime();
    write.accept(resource);
    return (double) (System.nanoTime() - begin);
  }
}
