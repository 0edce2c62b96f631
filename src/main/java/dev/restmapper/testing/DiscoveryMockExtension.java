package dev.restmapper.testing;

import com.google.common.collect.ImmutableSet;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.RestMapper;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.NamespacedKubernetesClient;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * A JUnit 5 extension that gives each test a fresh {@link DiscoveryMockServer}, a {@link
 * MappedKubernetesClient} for it, and that client's {@link DynamicRestMapper}, which neither polls
 * nor watches.
 *
 * <p>They are injected into the parameters of test, {@code @BeforeEach} and {@code @AfterEach}
 * methods, and into instance fields that are null. The declared type may also be {@code
 * KubernetesMockServer}, {@code KubernetesClient}, {@code NamespacedKubernetesClient} or {@code
 * RestMapper}.
 */
public final class DiscoveryMockExtension
    implements BeforeEachCallback, AfterEachCallback, ParameterResolver {
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(DiscoveryMockExtension.class);
  private static final ImmutableSet<Class<?>> TYPES =
      ImmutableSet.of(
          DiscoveryMockServer.class,
          KubernetesMockServer.class,
          MappedKubernetesClient.class,
          NamespacedKubernetesClient.class,
          KubernetesClient.class,
          DynamicRestMapper.class,
          RestMapper.class);

  private record Fixture(
      DiscoveryMockServer server, MappedKubernetesClient client, List<Runnable> cleanUps) {
    Object get(Class<?> type) {
      return type.isInstance(server) ? server : type.isInstance(client) ? client : client.mapper();
    }
  }

  /** Creates the extension; JUnit calls this. */
  public DiscoveryMockExtension() {}

  @Override
  public void beforeEach(ExtensionContext context) {
    DiscoveryMockServer server = DiscoveryMockServer.started();
    KubernetesClient stock = server.createClient();
    DynamicRestMapper mapper = DynamicRestMapper.builder(stock).pollInterval(Duration.ZERO).build();
    Fixture fixture =
        new Fixture(
            server,
            MappedKubernetesClient.wrap(stock, mapper),
            new ArrayList<>(List.of(mapper::close, stock::close, server::close)));
    context.getStore(NAMESPACE).put(Fixture.class, fixture);
    for (Object test : context.getRequiredTestInstances().getAllInstances()) {
      for (Field field :
          ReflectionSupport.findFields(
              test.getClass(),
              DiscoveryMockExtension::isInjectable,
              HierarchyTraversalMode.TOP_DOWN)) {
        if (replace(field, test, null, fixture.get(field.getType()))) {
          // A test instance can outlive one test.
          fixture.cleanUps().add(() -> replace(field, test, fixture.get(field.getType()), null));
        }
      }
    }
  }

  private static boolean isInjectable(Field field) {
    return TYPES.contains(field.getType())
        && !Modifier.isStatic(field.getModifiers())
        && !Modifier.isFinal(field.getModifiers());
  }

  private static boolean replace(
      Field field, Object test, @Nullable Object expected, @Nullable Object value) {
    try {
      field.setAccessible(true);
      boolean replaced = field.get(test) == expected;
      if (replaced) {
        field.set(test, value);
      }
      return replaced;
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("Cannot inject " + field, e);
    }
  }

  @Override
  public void afterEach(ExtensionContext context) {
    Fixture fixture = context.getStore(NAMESPACE).remove(Fixture.class, Fixture.class);
    if (fixture != null) {
      fixture.cleanUps().forEach(Runnable::run);
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return TYPES.contains(parameter.getParameter().getType());
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    Fixture fixture = context.getStore(NAMESPACE).get(Fixture.class, Fixture.class);
    if (fixture == null) {
      throw new IllegalStateException(
          "The mock server lives for one test, so it cannot be given to a constructor or @BeforeAll");
    }
    return fixture.get(parameter.getParameter().getType());
  }
}
