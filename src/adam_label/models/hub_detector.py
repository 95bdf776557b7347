"""Any detector of DETR's family through transformers: DETR, YOLOS, RT-DETR, D-FINE and the like."""

from typing import Any

import numpy as np
from PIL import Image

from adam_label.errors import AdamError
from adam_label.images import Size
from adam_label.models.detector import Detections
from adam_label.models.network import PictureNetwork, grid_of

PIXELS = 512 * 680  # For a detector that takes any size
STRIDE = 32
# DETR's own checkpoints keep their ResNet under timm's names, and timm needs torchvision.
TIMM_NAMES = {
    r"conv_encoder\.model\.conv1": "model.embedder.embedder.convolution",
    r"conv_encoder\.model\.bn1": "model.embedder.embedder.normalization",
    **{
        rf"conv_encoder\.model\.layer{stage + 1}\.(\d+)\.{theirs}": (
            rf"model.encoder.stages.{stage}.layers.\1.{ours}"
        )
        for stage in range(4)
        for theirs, ours in {
            **{f"conv{layer + 1}": f"layer.{layer}.convolution" for layer in range(3)},
            **{f"bn{layer + 1}": f"layer.{layer}.normalization" for layer in range(3)},
            r"downsample\.0": "shortcut.convolution",
            r"downsample\.1": "shortcut.normalization",
        }.items()
    },
}
RESNET_DEPTHS = {"resnet50": [3, 4, 6, 3], "resnet101": [3, 4, 23, 3]}


class HubDetector(PictureNetwork):
    def detect(self, picture: Image.Image) -> Detections:
        config = self.network.config
        output = self.network(pixel_values=self._tensor(picture, self._input_size(picture.size)))
        logits = output.logits[0]
        if logits.shape[1] > config.num_labels:
            # The last class is "no object". Training gave it less weight, which inflates every other.
            logits[:, -1] -= np.log(getattr(config, "eos_coefficient", 1.0))
            scores = 1 - logits.softmax(dim=1)[:, -1]
        else:
            scores = logits.amax(dim=1).sigmoid()
        centre, extent = np.split(output.pred_boxes[0].cpu().numpy(), 2, axis=1)
        return Detections(
            np.hstack([centre - extent / 2, centre + extent / 2]) * np.tile(picture.size, 2),
            scores.cpu().numpy(),
            [config.id2label[label] for label in logits[:, : config.num_labels].argmax(dim=1).tolist()],
        )

    def _input_size(self, size: Size) -> Size:
        stated = self._preprocessing.get("size")
        if isinstance(stated, dict) and stated.get("width"):
            return stated["width"], stated["height"]
        across, down = grid_of(size, PIXELS / STRIDE**2)
        return across * STRIDE, down * STRIDE

    def as_published(self) -> Any:
        """The network in float32, with nothing tuned."""
        import torch
        from transformers import AutoModelForObjectDetection

        network, report = self.checkpoint.load(
            AutoModelForObjectDetection, dtype=torch.float32, output_loading_info=True, **self._without_timm()
        )
        if report["missing_keys"]:  # transformers would fill them with random numbers.
            raise AdamError(
                f"{self.checkpoint.name}: not a trained detector: it lacks {min(report['missing_keys'])}. "
                "Choose one of DETR's family, such as an RT-DETR or a D-FINE."
            )
        return network

    def _load(self) -> Any:
        network = self.as_published()
        if network.config.model_type == "detr" and network.config.backbone_config.model_type == "resnet":
            _speed_up(network.requires_grad_(False).model.backbone.model, self.precision)
        return network

    def _without_timm(self) -> dict[str, Any]:
        from transformers import DetrConfig

        stated = self.checkpoint.read_json("config.json")
        depths = RESNET_DEPTHS.get(stated.pop("backbone", None) or "")
        in_timm = stated.pop("use_timm_backbone", True) and stated.get("model_type") == "detr"
        if not (in_timm and depths) or stated.get("dilation"):
            return {}
        backbone = {"backbone_config": {"model_type": "resnet", "depths": depths}}
        return {"config": DetrConfig.from_dict(stated | backbone), "key_mapping": TIMM_NAMES}


def _speed_up(resnet: Any, precision: Any) -> None:
    """It does six sevenths of the work. The rest stays in float32, since bfloat16 would misplace boxes."""
    import torch

    for layer in list(resnet.modules()):
        if hasattr(layer, "normalization"):
            norm, convolution = layer.normalization, layer.convolution
            convolution.weight, convolution.bias = torch.nn.utils.fuse_conv_bn_weights(
                convolution.weight, None, norm.running_mean, norm.running_var, 1e-5, norm.weight, norm.bias
            )
            layer.normalization = torch.nn.Identity()
    resnet.to(precision, memory_format=torch.channels_last)
    resnet.register_forward_pre_hook(lambda _, inputs: inputs[0].to(precision))
    resnet.register_forward_hook(lambda _, __, output: [maps.float() for maps in output.feature_maps])
