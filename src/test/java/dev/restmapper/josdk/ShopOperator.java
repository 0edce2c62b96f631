package dev.restmapper.josdk;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.RegisteredController;
import io.javaoperatorsdk.operator.api.config.ControllerConfigurationOverrider;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ErrorStatusUpdateControl;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.Controller;
import io.javaoperatorsdk.operator.processing.retry.GenericRetry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** An operator that notes what each reconcile saw. A reconcile that fails is never retried. */
abstract class ShopOperator implements Reconciler<Shop>, AutoCloseable {
  /** The reconciles that worked, by shop. */
  final Multiset<String> reconciles = ConcurrentHashMultiset.create();

  final List<Exception> errors = new CopyOnWriteArrayList<>();

  final Set<Object> everSeen = ConcurrentHashMap.newKeySet();

  private final Map<String, Object> seen = new ConcurrentHashMap<>();
  private Operator operator;
  RegisteredController<Shop> controller;

  /** What there is to note about a reconcile. */
  abstract Object look(Context<Shop> context);

  ShopOperator start(KubernetesClient client) {
    return start(client, options -> {});
  }

  /** It works in the default namespace, and closes the client. */
  ShopOperator start(
      KubernetesClient client, Consumer<ControllerConfigurationOverrider<Shop>> options) {
    ShopsFirst shopsFirst = new ShopsFirst();
    // The SDK exits the JVM if the client closes while a reconcile is starting an informer.
    operator =
        new Operator(
            service ->
                service
                    .withKubernetesClient(client)
                    .withMetrics(shopsFirst)
                    .withCloseClientOnStop(false)
                    .withReconciliationTerminationTimeout(Duration.ofSeconds(5)));
    controller =
        operator.register(
            this,
            overrider ->
                options.accept(
                    overrider
                        .settingNamespace("default")
                        .withGenerationAware(false)
                        .withRetry(GenericRetry.noRetry())));
    shopsFirst.holdBack((Controller<Shop>) controller);
    operator.start();
    return this;
  }

  @Override
  public UpdateControl<Shop> reconcile(Shop shop, Context<Shop> context) {
    Object found = look(context);
    everSeen.add(found);
    seen.put(shop.getMetadata().getName(), found);
    reconciles.add(shop.getMetadata().getName());
    return UpdateControl.noUpdate();
  }

  @Override
  public ErrorStatusUpdateControl<Shop> updateErrorStatus(
      Shop shop, Context<Shop> context, Exception error) {
    seen.put(shop.getMetadata().getName(), "an error");
    errors.add(error);
    return ErrorStatusUpdateControl.noStatusUpdate();
  }

  Object lastSeenBy(String shop) {
    return seen.get(shop);
  }

  void awaitSeen(String shop, Object expected) {
    Waits.untilPasses(
        () -> assertThat(seen).as("errors: %s", errors).containsEntry(shop, expected));
  }

  void awaitError(String shop) {
    awaitSeen(shop, "an error");
  }

  void restart() {
    operator.stop();
    operator.start();
  }

  boolean isHealthy() {
    return operator.getRuntimeInfo().isStarted()
        && operator.getRuntimeInfo().allEventSourcesAreHealthy();
  }

  @Override
  public void close() {
    operator.stop();
    operator.getKubernetesClient().close();
  }
}
