package io.weft.system.simulation;

import io.weft.common.errors.WeftException;
import io.weft.rm.core.CoreAccess;
import io.weft.rm.core.ResourceManagerCore;
import io.weft.rm.term.StreamReceiver;
import io.weft.rm.term.StreamSender;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** One caller's guess at which ResourceManager leads, and its way there. */
final class Route {
  private final Cluster cluster;
  private final SimulatedProcess caller;
  private int guess;

  Route(Cluster cluster, SimulatedProcess caller) {
    this.cluster = cluster;
    this.caller = caller;
    this.guess = cluster.world.between(0, cluster.resourceManagers.size() - 1);
  }

  void tryNext() {
    guess = (guess + 1) % cluster.resourceManagers.size();
  }

  SimulatedResourceManager.Run target() {
    return cluster.resourceManagers.get(guess).run();
  }

  <A> CompletableFuture<A> call(Function<ResourceManagerCore, CompletableFuture<A>> handler) {
    SimulatedResourceManager.Run server = target();
    return cluster.network.call(caller, server.process, () -> server.access.request(handler));
  }

  <Q, A> SimulatedNetwork.Stream<Q> open(
      BiFunction<ResourceManagerCore, StreamSender<A>, StreamReceiver<Q>> opener,
      Consumer<A> onAnswer,
      Consumer<WeftException> onEnd) {
    SimulatedResourceManager.Run server = target();
    return cluster.network.open(
        caller,
        server.process,
        true,
        outlet ->
            new WithinTerm<>(
                server.access,
                opener.apply(server.access.require(), outlet),
                server.access.onTermEnd(outlet::fail)),
        onAnswer,
        onEnd);
  }

  private record WithinTerm<Q>(CoreAccess access, StreamReceiver<Q> core, Runnable forget)
      implements StreamReceiver<Q> {
    @Override
    public void receive(Q message) {
      var unused = access.require();
      core.receive(message);
    }

    @Override
    public void closed() {
      forget.run();
      core.closed();
    }
  }
}
