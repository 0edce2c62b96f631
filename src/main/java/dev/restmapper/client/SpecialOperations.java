package dev.restmapper.client;

import com.google.common.collect.ImmutableSet;
import com.google.common.reflect.AbstractInvocationHandler;
import com.google.common.reflect.Reflection;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.AppsAPIGroupDSL;
import io.fabric8.kubernetes.client.dsl.BatchAPIGroupDSL;
import io.fabric8.kubernetes.client.dsl.ExtensionsAPIGroupDSL;
import io.fabric8.kubernetes.client.dsl.MixedOperation;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.V1BatchAPIGroupDSL;
import io.fabric8.kubernetes.client.dsl.internal.BaseOperation;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Refuses to delete a nameless item where a {@link GuardedOperation} cannot: in {@code pods()},
 * {@code apps().deployments()} and the other operations that have classes of their own.
 *
 * <p>fabric8 makes those in many places, so a proxy stands before each such collection, and before
 * the API group that leads to it. The operation on one item is still fabric8's own object. Every
 * proxied interface is listed in {@code proxy-config.json}, for native images.
 */
final class SpecialOperations extends AbstractInvocationHandler {
  /** The API groups that make such operations themselves, without asking the client. */
  static final ImmutableSet<Class<?>> API_GROUPS =
      ImmutableSet.of(
          AppsAPIGroupDSL.class,
          BatchAPIGroupDSL.class,
          V1BatchAPIGroupDSL.class,
          ExtensionsAPIGroupDSL.class);

  /** The methods of a collection whose results can be given an item. */
  private static final ImmutableSet<String> NARROWING =
      ImmutableSet.of("inNamespace", "inAnyNamespace", "dryRun");

  private final Object stock;
  private final MappedClient client;

  private SpecialOperations(Object stock, MappedClient client) {
    this.stock = stock;
    this.client = client;
  }

  /** Returns a proxy whose one interface is that of an API group, or of a collection. */
  @SuppressWarnings("unchecked") // T is that interface, with its type arguments.
  static <T> T guard(Class<? super T> api, T stock, MappedClient client) {
    return (T) Reflection.newProxy(api, new SpecialOperations(stock, client));
  }

  @Override
  protected @Nullable Object handleInvocation(Object proxy, Method method, @Nullable Object[] args)
      throws Throwable {
    String name = method.getName();
    if (name.equals("delete") && args.length == 1) {
      if (args[0] instanceof List<?> items) {
        items.forEach(GuardedOperation::checkMayDelete);
      } else {
        GuardedOperation.checkMayDelete(args[0]);
      }
    }
    Object result;
    try {
      result = method.invoke(stock, args);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
    if (method.getReturnType() == V1BatchAPIGroupDSL.class) {
      return guard(V1BatchAPIGroupDSL.class, (V1BatchAPIGroupDSL) result, client);
    }
    if (result instanceof MixedOperation<?, ?, ?> collection
        && (method.getReturnType() == MixedOperation.class || NARROWING.contains(name))) {
      return guard(MixedOperation.class, collection, client);
    }
    if ((name.equals("resource") || name.equals("load"))
        && result instanceof Resource<?> one
        && one.item() instanceof HasMetadata item
        && !GuardedOperation.hasUsableName(item)) {
      return withoutDeletes((BaseOperation<?, ?, ?>) stock, item);
    }
    return result;
  }

  /** Whatever is chained to an operation keeps its client, so that is what refuses. */
  private <T extends HasMetadata> Object withoutDeletes(
      BaseOperation<T, ?, ?> collection, HasMetadata item) {
    Interceptor refusal =
        new Interceptor() {
          @Override
          public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
            if (request.method().equals("DELETE")) {
              GuardedOperation.checkMayDelete(item);
            }
          }
        };
    return collection
        .newInstance(collection.getOperationContext().withClient(client.with(refusal)))
        .resource(collection.getType().cast(item));
  }
}
