package detect_test

import (
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

const (
	crash   = "mlx4_core 0000:11:00.0: Internal error detected:\n"
	restart = "mlx4_core 0000:11:00.0: mlx4_restart_one was ended, ret=0\n"
	oldLSO  = "[ 939.3] mlx4_en 0000:11:00.0: LSO not supported, please upgrade to later FW version to enable LSO\n"
	mlx5    = "[199000.0] mlx5_core 0000:11:00.0: "
)

func TestComplaintsAreWeighedByAgeAndByWhatFollowed(t *testing.T) {
	const warning, remark = "warning driver-complains", "info driver-complains"
	steptest.Each(t, map[string][2]string{
		"recent":            {"[199000.0] " + crash, warning},
		"undated":           {crash, warning},
		"old":               {"[ 50.0] " + crash, remark},
		"recovered":         {"[199000.0] " + crash + "[199009.0] " + restart, remark},
		"old and recovered": {"[ 50.0] " + crash + "[ 59.0] " + restart, ""},
		"heat":              {mlx5 + "temp_warn:173:(pid 0): High temperature on sensors with bit set 0 1\n", "overheating"},
		"no heartbeat":      {mlx5 + "poll_health:801:(pid 0): device's health compromised - reached miss count\n", warning},
		"command":           {mlx5 + "wait_func:1008:(pid 73): 2RST_QP(0x50a) timeout. Will cause a leak of a command resource\n", warning},
		"late command":      {mlx5 + "wait_func:1008:(pid 73): cmd[0]: 2RST_QP(0x50a) recovered after timeout\n", ""},
		"stuck IPoIB":       {"[199000.0] ibp17s0: transmit timeout: latency 1500 msecs\n", "sending on 11:00.0/1"},
		"bad cable":         {"[199000.0] mlx4_core 0000:11:00.0: Bad cable detected on port 1\n", warning},
		"idle port's cable": {"[199000.0] mlx4_core 0000:11:00.0: Bad cable detected on port 2\n", ""},
		"another card":      {"[199000.0] mlx4_core 0000:81:00.0: Internal error detected:\n", ""},
		"old firmware":      {oldLSO, remark},
		"harmless":          {mlx5 + "mlx5e_tc_post_act_init:40:(pid 9): firmware level support is missing\n", ""},
	}, func(t *testing.T, c [2]string) {
		h := fixtures.Healthy()
		h.KernelLog = c[0]
		h.Write("/proc/uptime", "200000.00 1.00\n")
		if o := steptest.On(t, h).Status().Exits(0).Says(c[1]); c[1] == "" {
			o.NeverSays("driver-complains")
		}
	})
}

func TestCrashedFirmwareIsTheCauseOfNoLink(t *testing.T) {
	h := fixtures.Healthy()
	steptest.Unplug(h)
	h.KernelLog = crash
	steptest.On(t, h).Doctor().Blames("driver-failed").Says("has crashed")
	h.KernelLog += restart
	steptest.On(t, h).Doctor().Blames("no-link")
}

func TestFailureOfAnEarlierTryIsForgotten(t *testing.T) {
	h := fixtures.Stuck()
	h.Cards[0].Driver = ""
	h.KernelLog = "mlx4_core 0000:11:00.0: Missing UAR, aborting\nmlx4_core: Initializing 0000:11:00.0\n"
	steptest.On(t, h).Doctor().Blames("driver-not-bound")
}

func TestOldFirmwareExplainsAMissingRDMADevice(t *testing.T) {
	h := fixtures.Stuck()
	h.Modules["mlx4_ib"], h.KernelLog = false, oldLSO
	h.Write("/sys/module/mlx4_ib/initstate", "live\n")
	steptest.On(t, h).Doctor().Says("error driver-failed", "firmware is too old")
}

func TestZeroNodeGUIDBreaksRDMACM(t *testing.T) {
	h := steptest.Ethernet()
	h.Write(steptest.FirstCard+"/infiniband/rocep17s0/node_guid", "0000:0000:0000:0000\n")
	steptest.On(t, h).Status().Blames("guid-zero").Says("rdma_cm")
}
