/** Which build of PyTorch suits a machine, where it comes from, and how large it is. */

export interface Machine {
  platform: NodeJS.Platform;
  cuda: boolean;
  /** What `pip config list` prints, if there is a pip to ask. */
  pipConfiguration: string | undefined;
}

export interface Plan {
  /** What is installed and its size on disk, for the offer. */
  summary: string;
  /** The arguments of each `pip install`. */
  installs: string[][];
}

const PYTORCH_INDEX = "https://download.pytorch.org/whl";

export function plan(requirements: string[], { platform, cuda, pipConfiguration }: Machine): Plan {
  const torch = requirements.filter((requirement) => /^torch\b/.test(requirement));
  if (torch.length === 0) return { summary: "it (about 40 MB)", installs: [requirements] };
  // PyPI has the CUDA build for Linux and the CPU build elsewhere. For the other one we go to PyTorch's own
  // index, but never past an index that the user has chosen, or may have.
  const usualIsCuda = platform === "linux";
  const ownIndex = pipConfiguration === undefined || /\.(index-url|no-index)=/.test(pipConfiguration);
  const special = cuda !== usualIsCuda && !ownIndex && platform !== "darwin";
  const withCuda = special ? cuda : usualIsCuda;
  const build = withCuda ? "the CUDA build (about 6 GB)" : "the CPU build (about 1 GB)";
  if (!special) return { summary: `${build} from pip's index`, installs: [requirements] };
  const index = `${PYTORCH_INDEX}/${cuda ? "cu128" : "cpu"}`;
  return { summary: `${build} from pytorch.org`, installs: [["--index-url", index, ...torch], requirements] };
}
