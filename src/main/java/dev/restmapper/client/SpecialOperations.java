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
import io.fabric8.kubernetes.client.dsl.internal.OperationContext;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Refuses to delete a nameless item, and keeps a file's content, where a {@link GuardedOperation}
 * cannot: in {@code pods()}, {@code apps().deployments()} and the other operations that have
 * classes of their own.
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
    if (stock instanceof BaseOperation<?, ?, ?> collection && name.equals("load")) {
      OperationContext context =
          MappedClient.intercepted(collection.getOperationContext(), new ServerWarnings());
      return resource(collection, context, load(collection.getType(), method, args));
    }
    if (stock instanceof BaseOperation<?, ?, ?> collection
        && args.length == 1
        && args[0] instanceof HasMetadata item) {
      OperationContext context = collection.getOperationContext();
      return name.equals("resource")
          ? resource(collection, context, item)
          : call(collection.newInstance(FileWrites.contextFor(item, context)), method, args);
    }
    Object result = call(stock, method, args);
    if (method.getReturnType() == V1BatchAPIGroupDSL.class) {
      return guard(V1BatchAPIGroupDSL.class, (V1BatchAPIGroupDSL) result, client);
    }
    if (result instanceof MixedOperation<?, ?, ?> collection
        && (method.getReturnType() == MixedOperation.class || NARROWING.contains(name))) {
      return guard(MixedOperation.class, collection, client);
    }
    return result;
  }

  private static Object call(Object target, Method method, @Nullable Object[] args)
      throws Throwable {
    try {
      return method.invoke(target, args);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  /** A plain operation of the same class reads the file, whichever way that is given. */
  private HasMetadata load(Class<? extends HasMetadata> type, Method load, @Nullable Object[] args)
      throws Throwable {
    Object plain =
        client.newHasMetadataOperation(Router.declaredBy(type), type, null).inAnyNamespace();
    return (HasMetadata) ((Resource<?>) call(plain, load, args)).item();
  }

  private static <T extends HasMetadata> Object resource(
      BaseOperation<T, ?, ?> collection, OperationContext context, HasMetadata item) {
    OperationContext guarded =
        GuardedOperation.hasUsableName(item)
            ? context
            : MappedClient.intercepted(context, new NoDeletes(item));
    T typed = collection.getType().cast(item);
    return FileWrites.carry(
        typed, collection.newInstance(FileWrites.contextFor(item, guarded)).resource(typed));
  }

  private record NoDeletes(HasMetadata nameless) implements Interceptor {
    @Override
    public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
      if (request.method().equals("DELETE")) {
        GuardedOperation.checkMayDelete(nameless);
      }
    }
  }
}
