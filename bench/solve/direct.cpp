#include "direct/contender.hpp"
#include "solve/contender.hpp"

namespace bench {

void add_direct_peers(const problem& p, matrix_class kind, std::vector<contender>& all) {
    for (const direct_contender& peer : direct_peers(kind)) {
        all.push_back({peer.name, team::direct_peer, [peer, &p](const effort& asked) {
                           const std::unique_ptr<factorisation> F = peer.make(p);
                           std::vector<double> x(p.b.size());
                           const stopwatch clock;
                           F->start();
                           solve_refined(p, *F, p.b, x, asked.retries);
                           return attempt{clock.seconds(), asked.retries, std::move(x)};
                       }});
    }
}

} // namespace bench
