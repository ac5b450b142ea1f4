import { count, plural } from "../format";
import type { KernelProfile, Launches, Profile } from "../protocol";
import { figure } from "../state/costs";

const SHOWN_KERNELS = 20;
const SHOWN_LAUNCHES = 4;

/** What each kernel moves and computes and, where the server has NVIDIA's assembler, what it needs of a multiprocessor. */
export function Kernels({ profile: { kernels = [], note } }: { profile: Profile }) {
  return (
    <>
      {kernels.slice(0, SHOWN_KERNELS).map((kernel) => (
        <Kernel key={`${kernel.module} ${kernel.entry}`} kernel={kernel} />
      ))}
      {kernels.length > SHOWN_KERNELS && (
        <p class="costs-note muted">{`${count(kernels.length - SHOWN_KERNELS)} more are left out.`}</p>
      )}
      {note && <p class="costs-note muted">{`On the server: ${note}`}</p>}
    </>
  );
}

function Kernel({ kernel }: { kernel: KernelProfile }) {
  const { assembly, bytes_moved } = kernel;
  const operations = (total: number, perByte: number) =>
    total > 0 && bytes_moved > 0 ? `${count(total)}, or ${figure(perByte)} a byte moved` : count(total);
  const facts = [
    ["Bytes moved", `${count(bytes_moved)} in sectors, for ${count(kernel.global_bytes)} that threads use`],
    ["Float operations", operations(kernel.float_operations, kernel.float_operations_per_byte)],
    ["Integer operations", operations(kernel.integer_operations, kernel.integer_operations_per_byte)],
  ];
  if (assembly) {
    const { spill_store_bytes: stores, spill_load_bytes: loads } = assembly;
    facts.push(
      ["Registers", `${assembly.registers} a thread, on sm_${kernel.arch}`],
      [
        "Spills",
        stores + loads > 0 ? `${plural(stores, "byte")} of stores, ${count(loads)} of loads` : "none",
      ],
    );
    for (const launches of (kernel.launches ?? []).slice(0, SHOWN_LAUNCHES)) {
      const text = describeOccupancy(launches, assembly.static_shared_bytes);
      if (text) facts.push(["Occupancy", text]);
    }
  }
  return (
    <div class="card kernel-facts">
      <h3>{kernel.name}</h3>
      <dl>
        {facts.map(([term, text]) => (
          <div key={`${term} ${text}`}>
            <dt class="muted">{term}</dt>
            <dd>{text}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

function describeOccupancy({ threads, dynamic_shared_bytes, occupancy }: Launches, sharedBytes: number) {
  if (!occupancy) return undefined;
  const { blocks, warps, most_warps, limited_by } = occupancy;
  const block = `${plural(threads, "thread")} and ${count(sharedBytes + dynamic_shared_bytes)} shared bytes`;
  const limits = new Intl.ListFormat("en-GB").format(limited_by ?? []);
  return `${Math.round((100 * warps) / most_warps)}%, limited by ${limits}: ${plural(blocks, "block")} of ${block}, or ${warps} of ${most_warps} warps`;
}
