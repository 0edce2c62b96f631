package dev.restmapper.examples;

import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.support.Clients;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.authorization.v1.SelfSubjectRulesReviewBuilder;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;

/** A client with the rights of the operator's service account, which notes what it sends. */
final class OperatorAccount implements Interceptor {
  final List<String> requests = new CopyOnWriteArrayList<>();
  final MappedKubernetesClient client;

  private final List<String> refused = new CopyOnWriteArrayList<>();

  static List<HasMetadata> shippedRights(KubernetesClient client) {
    return client
        .load(OperatorAccount.class.getResourceAsStream("/monitoring-operator-rbac.yaml"))
        .items();
  }

  /** Installs the account and its rights in the administrator's namespace. */
  OperatorAccount(KubernetesClient admin, List<HasMetadata> rights) {
    admin.resourceList(rights).create();
    String user =
        "system:serviceaccount:"
            + admin.getNamespace()
            + ":"
            + rights.get(0).getMetadata().getName();
    var config = new ConfigBuilder(admin.getConfiguration()).withImpersonateUsername(user).build();
    client = MappedKubernetesClient.wrap(Clients.intercepted(config, this));

    // A real server takes a moment to see a new binding.
    var review =
        new SelfSubjectRulesReviewBuilder()
            .withNewSpec()
            .withNamespace(admin.getNamespace())
            .endSpec()
            .build();
    Waits.until(
        () ->
            client
                .authorization()
                .v1()
                .selfSubjectRulesReview()
                .create(review)
                .getStatus()
                .getResourceRules()
                .stream()
                .anyMatch(rule -> rule.getApiGroups().contains("example.com")));
  }

  /** Waits for what the operator should do, and fails as soon as it has been refused anything. */
  void await(Callable<Boolean> done) {
    Waits.until(() -> !refused.isEmpty() || done.call());
    if (!refused.isEmpty()) {
      throw new AssertionError("The operator is forbidden to " + refused);
    }
  }

  @Override
  public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
    requests.add(request.method() + " " + request.uri());
  }

  @Override
  public void after(
      HttpRequest request, HttpResponse<?> response, AsyncBody.Consumer<List<ByteBuffer>> body) {
    if (response.code() == 403) {
      refused.add(request.method() + " " + request.uri());
    }
  }
}
