// The perceptron on oneTBB's flow graph. A key_matching join pairs each signal with its weight. It
// has no masks or multiplicities, so both are sent for each product. Sums are spared the join, and
// go straight to an array. One sample runs at a time, on the threads that OMP_NUM_THREADS asks for.
#include "network.h"

#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/spin_mutex.h>

#include <vector>

namespace flow = oneapi::tbb::flow;

namespace
{

struct Operand {
    int layer, neuron, input;
    double value;
};

struct Neuron {
    oneapi::tbb::spin_mutex lock;
    double total = 0;
    long awaited = 0;
};

using Pair = std::tuple<Operand, Operand>;

class Perceptron
{
  public:
    explicit Perceptron(const Network &network)
        : network(network), neurons(network.layers * network.width), outputs(network.width),
          join(graph, key, key),
          multiply(graph, flow::unlimited, [this](const Pair &pair) noexcept {
              add(std::get<0>(pair), std::get<0>(pair).value * std::get<1>(pair).value);
              return flow::continue_msg();
          })
    {
        flow::make_edge(join, multiply);
    }

    void run(long sample)
    {
        for (int l = 2; l <= network.layers; l++)
            for (int j = 1; j <= network.width; j++) {
                neuron_at(l, j).total = bias_of(l, j);
                neuron_at(l, j).awaited = network.width;
            }
        for (int i = 1; i <= network.width; i++)
            spread(2, i, input_of(sample, i));
        graph.wait_for_all();
        print_outputs(&network, sample, outputs.data());
    }

  private:
    // The join's table takes the low bits of a key as they are.
    static size_t key(const Operand &operand)
    {
        const size_t packed = (operand.layer * 65536UL + operand.input) * 65536 + operand.neuron;
        const size_t mixed = packed * 0x9e3779b97f4a7c15U;
        return mixed ^ mixed >> 32;
    }

    Neuron &neuron_at(int layer, int number)
    {
        return neurons[(layer - 2) * network.width + number - 1];
    }

    void spread(int layer, int input, double signal)
    {
        for (int j = 1; j <= network.width; j++) {
            const double weight = *weight_of(&network, layer, j, input);
            flow::input_port<0>(join).try_put({layer, j, input, weight});
            flow::input_port<1>(join).try_put({layer, j, input, signal});
        }
    }

    void add(const Operand &to, double product)
    {
        Neuron &neuron = neuron_at(to.layer, to.neuron);
        oneapi::tbb::spin_mutex::scoped_lock lock(neuron.lock);
        neuron.total += product;
        if (--neuron.awaited)
            return;
        lock.release();
        if (to.layer == network.layers)
            outputs[to.neuron - 1] = fmax(neuron.total, 0);
        else
            spread(to.layer + 1, to.neuron, fmax(neuron.total, 0));
    }

    Network network;
    std::vector<Neuron> neurons;
    std::vector<double> outputs;
    flow::graph graph;
    flow::join_node<Pair, flow::key_matching<size_t>> join;
    flow::function_node<Pair, flow::continue_msg, flow::lightweight> multiply;
};

} // namespace

int main(int argc, char **argv)
{
    const char *threads = getenv("OMP_NUM_THREADS");
    const oneapi::tbb::global_control limit(oneapi::tbb::global_control::max_allowed_parallelism,
                                            threads ? strtoul(threads, nullptr, 10) : 1);
    const Network network = network_from(argc, argv);
    Perceptron perceptron(network);
    for (long sample = 1; sample <= network.samples; sample++)
        perceptron.run(sample);
    return 0;
}
