package io.weft.bridge.ipc;

import com.google.common.reflect.AbstractInvocationHandler;
import com.google.common.reflect.Reflection;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.bridge.records.YarnExceptions;
import io.weft.common.authority.Caller;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** Says of each call in one of YARN's protocols what answers it, or which feature weft lacks. */
public final class CallTable extends AbstractInvocationHandler {
  /** Works out one reply. It may wait for the daemon's futures. */
  public interface Handler<Q> {
    Object reply(Caller caller, Q request) throws YarnException;
  }

  /** Says whether a token that has expired is still good for a request. */
  public interface AfterExpiry {
    boolean allows(Caller caller, long tokenFingerprint, Object request);
  }

  private final CallContext context;
  private final Map<Class<?>, Handler<Object>> handlersByRequest = new HashMap<>();
  private final Map<String, String> missingFeaturesByMethod = new HashMap<>();
  private AfterExpiry afterExpiry = (caller, token, request) -> false;

  public CallTable(CallContext context) {
    this.context = context;
  }

  /** For the one method that takes this kind of request. */
  @CanIgnoreReturnValue
  public <Q> CallTable answer(Class<Q> kind, Handler<Q> handler) {
    handlersByRequest.put(kind, (caller, request) -> handler.reply(caller, kind.cast(request)));
    return this;
  }

  /** These methods say that the feature, which is the subject of a sentence, is not supported. */
  @CanIgnoreReturnValue
  public CallTable refuse(String feature, String... methods) {
    for (String method : methods) {
      missingFeaturesByMethod.put(method, feature);
    }
    return this;
  }

  @CanIgnoreReturnValue
  public CallTable afterExpiry(AfterExpiry exceptions) {
    afterExpiry = exceptions;
    return this;
  }

  /** Throws if the table leaves out any of the protocol's methods. */
  public <P> P implement(Class<P> protocol) {
    for (Method method : protocol.getMethods()) {
      if (!missingFeaturesByMethod.containsKey(method.getName())
          && !handlersByRequest.containsKey(method.getParameterTypes()[0])) {
        throw new IllegalStateException("Nothing is stated for " + method);
      }
    }
    return Reflection.newProxy(protocol, this);
  }

  @Override
  protected Object handleInvocation(Object proxy, Method method, Object[] arguments)
      throws YarnException, IOException {
    Handler<Object> handler = handlersByRequest.get(method.getParameterTypes()[0]);
    if (handler == null) {
      throw YarnExceptions.unsupportedCall(
          Objects.requireNonNull(missingFeaturesByMethod.get(method.getName())));
    }
    return context.answer(handler, afterExpiry, arguments[0]);
  }
}
