package dev.restmapper.testing;

import java.util.function.Consumer;

/**
 * Behaviour that the mock server shares with a real one. {@link MockContractTest} checks each
 * scenario's own assertions on the mock. {@link MockContractIT} checks them on both servers, and
 * compares every reply.
 */
interface Contract {
  String DEPLOYMENT =
      """
      spec:
        replicas: 2
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: main, image: a, ports: [{containerPort: 80, protocol: TCP}]}]}
      """;

  /** Runs a scenario in a namespace of its own, with the Gizmo CRD and with garbage collection. */
  void run(Consumer<Api> scenario);
}
