//! A run's buffers on the GPU, and the guards that watch them.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use rayon::prelude::*;

use super::open_gpu::{OpenGpu, STAGING_BYTES};
use super::random_fill::{self, RandomFill};
use crate::base::types::Element;
use crate::cuda::{DeviceMemory, HostMemory, Place};
use crate::model::outcome::Failure;
use crate::model::spec::{Arg, Data, Fill, Memory, Role, Spec};
use crate::worker::error::Result;
use crate::worker::key::Key;
use crate::worker::reference::node::{CHUNK, Node};
use crate::worker::reference::{builder, encoding};

/// The bytes before and after each buffer that no kernel may touch.
const ZONE: u64 = 64 << 10;

/// A buffer between two guard zones.
pub struct Guarded {
    memory: DeviceMemory,
    bytes: u64,
    word: u32,
}

impl Guarded {
    pub fn new(gpu: &OpenGpu, bytes: u64) -> Result<Self> {
        let memory = gpu.context.allocate(bytes.next_multiple_of(16) + 2 * ZONE)?;
        let word = gpu.guard_word();
        gpu.context.set_words(&memory, 0..ZONE, word)?;
        gpu.context.set_words(&memory, ZONE + bytes / 4 * 4..memory.bytes(), word)?;
        Ok(Self { memory, bytes, word })
    }

    /// A buffer with an argument's numbers: rounded to `rounded`, if that is given, and stored as `stored`.
    pub fn filled(gpu: &OpenGpu, arg: &Arg, rounded: Option<Element>, stored: Element) -> Result<Self> {
        let Some(fill) = arg.buffer().and_then(|buffer| buffer.fill.as_ref()) else {
            let buffer = Self::new(gpu, arg.elements() * stored.bytes())?;
            buffer.set(gpu, encoding::poison(stored))?;
            return Ok(buffer);
        };
        Self::of_values(gpu, arg.elements(), stored, &builder::of_fill(&arg.name, fill, rounded))
    }

    /// A buffer with the first `total` of these values, stored as `stored`.
    pub fn of_values(gpu: &OpenGpu, total: u64, stored: Element, values: &Node) -> Result<Self> {
        let (width, bytes) = (stored.bytes() as usize, total * stored.bytes());
        let buffer = Self::new(gpu, bytes)?;
        if let Some((generator, rounded)) = random_fill::as_random(values)
            && total >= random_fill::MIN_COUNT
            && let Some(fill) = RandomFill::new(generator, rounded.unwrap_or(stored), stored)
        {
            gpu.instruments.fill(&gpu.context, buffer.address(), total, &fill)?;
            return Ok(buffer);
        }
        let mut staging = gpu.staging.borrow_mut();
        for offset in (0..bytes).step_by(STAGING_BYTES) {
            let piece = &mut staging.bytes()?[..STAGING_BYTES.min((bytes - offset) as usize)];
            piece.par_chunks_mut(CHUNK * width).enumerate().with_min_len(16).for_each(|(number, chunk)| {
                let first = offset / width as u64 + (number * CHUNK) as u64;
                encoding::encode(stored, &values.range(first, chunk.len() / width), chunk);
            });
            gpu.context.upload(&buffer.memory, ZONE + offset, piece)?;
        }
        Ok(buffer)
    }

    pub fn of_words(gpu: &OpenGpu, words: &[u64]) -> Result<Self> {
        let buffer = Self::new(gpu, size_of_val(words) as u64)?;
        gpu.context.upload(&buffer.memory, ZONE, bytemuck::cast_slice(words))?;
        Ok(buffer)
    }

    pub fn address(&self) -> u64 {
        self.memory.address() + ZONE
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Its memory, and the offset of its first byte.
    pub fn place(&self) -> (&dyn Place, u64) {
        (&self.memory, ZONE)
    }

    fn inside(&self) -> Range<u64> {
        ZONE..ZONE + self.bytes
    }

    pub fn set(&self, gpu: &OpenGpu, byte: u8) -> Result<()> {
        Ok(gpu.context.set_bytes(&self.memory, self.inside(), byte)?)
    }

    pub fn read(&self, gpu: &OpenGpu, offset: u64, bytes: &mut [u8]) -> Result<()> {
        Ok(gpu.context.download(bytes, &self.memory, ZONE + offset)?)
    }

    pub fn copy(&self, gpu: &OpenGpu) -> Result<Self> {
        let copy = Self::new(gpu, self.bytes)?;
        gpu.context.copy(&copy.memory, &self.memory, self.inside())?;
        Ok(copy)
    }

    pub fn has_same_bytes(&self, gpu: &OpenGpu, other: &Self) -> Result<bool> {
        let addresses = [self.address(), other.address()];
        Ok(self.bytes == other.bytes && gpu.instruments.are_same(&gpu.context, addresses, self.bytes)?)
    }

    fn digest(&self, gpu: &OpenGpu) -> Result<u64> {
        gpu.instruments.digest(&gpu.context, &self.memory)
    }

    /// Fails if a guard zone was written to.
    pub fn check_zones(&self, gpu: &OpenGpu, name: &str, writer: &str) -> Result<()> {
        let mut staging = gpu.staging.borrow_mut();
        let zone = &mut staging.bytes()?[..ZONE as usize];
        let pattern = self.word.to_le_bytes();
        for start in [self.inside().end, 0] {
            gpu.context.download(zone, &self.memory, start)?;
            let touched = |&at: &usize| zone[at] != pattern[(start as usize + at) % 4];
            let place = match start {
                0 => (0..zone.len()).find(touched).map(|at| format!("{} bytes before the start", zone.len() - at)),
                _ => (0..zone.len()).rfind(touched).map(|at| format!("{} bytes past the end", at + 1)),
            };
            if let Some(place) = place {
                let message = format!("{writer} wrote outside `{name}`, up to {place}");
                return Err(Failure::new(message).hint("check its indexes against `shape`").key(&["args"]).failed());
            }
        }
        Ok(())
    }
}

/// A filled buffer, and its digest from before any kernel saw it.
pub struct Input {
    buffer: Guarded,
    digest: u64,
}

impl Input {
    pub fn new(gpu: &OpenGpu, buffer: Guarded) -> Result<Self> {
        Ok(Self { digest: buffer.digest(gpu)?, buffer })
    }

    /// Its buffer, unless a stray write has hit it.
    pub fn if_unchanged(&self, gpu: &OpenGpu) -> Result<Option<&Guarded>> {
        Ok((self.buffer.digest(gpu)? == self.digest).then_some(&self.buffer))
    }
}

/// Inputs that stay on the GPU for later runs.
#[derive(Default)]
pub struct Inputs(HashMap<Key, Rc<Input>>);

impl Inputs {
    /// `None` if the argument is not a filled buffer.
    pub fn key(arg: &Arg) -> Option<Key> {
        let numbers = builder::of_fill(&arg.name, arg.buffer()?.fill.as_ref()?, None);
        Some(Key::of(("input", &arg.name, arg.elements(), arg.ty.element, numbers)))
    }

    pub fn retain(&mut self, wanted: impl Fn(&Key) -> bool) {
        self.0.retain(|key, _| wanted(key));
    }

    fn get(&mut self, gpu: &OpenGpu, arg: &Arg) -> Result<Option<Rc<Input>>> {
        let Some(key) = Self::key(arg) else { return Ok(None) };
        // A stray write of any earlier run may have hit it.
        if let Some(input) = self.0.remove(&key)
            && input.if_unchanged(gpu)?.is_some()
        {
            return Ok(Some(Rc::clone(self.0.entry(key).or_insert(input))));
        }
        let input = Rc::new(Input::new(gpu, Guarded::filled(gpu, arg, None, arg.ty.element)?)?);
        Ok(Some(Rc::clone(self.0.entry(key).or_insert(input))))
    }
}

/// One buffer argument.
pub struct Slot<'a> {
    pub arg: &'a Arg,
    pub role: Role,
    pub memory: Memory,
    /// The numbers of an input, or those that an inout starts from.
    input: Option<Rc<Input>>,
    /// What the run may write.
    written: Option<Guarded>,
    /// The host memory of a copy to or from the host. Its contents are made and checked in the GPU buffer.
    host: Option<HostMemory>,
}

impl Slot<'_> {
    pub fn buffer(&self) -> &Guarded {
        self.written.as_ref().or(self.input.as_ref().map(|input| &input.buffer)).expect("a buffer is filled or written")
    }

    /// The memory that the run itself uses, and the offset of its first byte.
    pub fn place(&self) -> (&dyn Place, u64) {
        self.host.as_ref().map_or(self.buffer().place(), |host| (host, 0))
    }

    fn to_host(&self, gpu: &OpenGpu) -> Result<()> {
        let (Some(host), buffer) = (&self.host, self.buffer()) else { return Ok(()) };
        Ok(gpu.context.transfer((host, 0), (&buffer.memory, ZONE), buffer.bytes)?)
    }
}

pub struct Buffers<'a> {
    gpu: &'a OpenGpu,
    slots: Vec<Slot<'a>>,
}

impl<'a> Buffers<'a> {
    pub fn new(gpu: &'a OpenGpu, spec: &'a Spec, inputs: &mut Inputs) -> Result<Self> {
        let mut slots = Vec::new();
        for (arg, buffer) in spec.buffers() {
            let input = inputs.get(gpu, arg)?;
            let writable = buffer.role != Role::Input || input.is_none();
            let written = writable.then(|| Guarded::new(gpu, arg.bytes())).transpose()?;
            let host = matches!(buffer.memory, Memory::Pinned | Memory::Pageable)
                .then(|| gpu.context.allocate_host(arg.bytes() as usize, buffer.memory == Memory::Pinned));
            let slot = Slot { arg, role: buffer.role, memory: buffer.memory, input, written, host: host.transpose()? };
            if !writable {
                slot.to_host(gpu)?;
            }
            slots.push(slot);
        }
        Ok(Self { gpu, slots })
    }

    pub fn slot(&self, name: &str) -> Option<&Slot<'a>> {
        self.slots.iter().find(|slot| slot.arg.name == name)
    }

    pub fn slots(&self) -> &[Slot<'a>] {
        &self.slots
    }

    /// Restores the inouts, and zeroes the scratch buffers and the readings. With `poison`, it fills the outputs with
    /// [`encoding::poison`], so that an element which is never written can be found.
    pub fn reset(&self, poison: bool) -> Result<()> {
        for slot in &self.slots {
            let Some(written) = &slot.written else { continue };
            match &slot.input {
                Some(input) => self.gpu.context.copy(&written.memory, &input.buffer.memory, written.inside())?,
                None if matches!(slot.role, Role::Scratch | Role::Reading) => written.set(self.gpu, 0)?,
                None if poison => written.set(self.gpu, encoding::poison(slot.arg.ty.element))?,
                None => continue,
            }
            slot.to_host(self.gpu)?;
        }
        Ok(())
    }

    /// After a launch: a digest of each output.
    pub fn results(&self) -> Result<Vec<u64>> {
        let digest = |slot: &Slot| {
            let buffer = slot.buffer();
            if let Some(host) = &slot.host {
                self.gpu.context.transfer((&buffer.memory, ZONE), (host, 0), buffer.bytes)?;
            }
            buffer.digest(self.gpu)
        };
        self.slots.iter().filter(|slot| slot.role.is_checked()).map(digest).collect()
    }

    /// Fails if `writer` wrote outside a buffer, or to an input.
    pub fn check_guards(&self, writer: &str) -> Result<()> {
        for slot in &self.slots {
            slot.buffer().check_zones(self.gpu, &slot.arg.name, writer)?;
        }
        for (slot, input) in self.slots.iter().filter_map(|slot| Some((slot, slot.input.as_ref()?))) {
            if input.if_unchanged(self.gpu)?.is_none() {
                let message = format!("{writer} changed its input `{}`", slot.arg.name);
                let hint = "a buffer that is read and written has `role: inout` and a check, or `role: scratch`";
                return Err(Failure::new(message).hint(hint).key(&["args"]).failed());
            }
        }
        Ok(())
    }
}

/// A second set of inputs, which can be swapped with the real ones. It shows whether a function reuses old results.
pub struct OtherInputs<'a> {
    gpu: &'a OpenGpu,
    pairs: Vec<(&'a Slot<'a>, Rc<Input>)>,
}

impl<'a> OtherInputs<'a> {
    /// The inputs that get other numbers, each with an argument that describes those numbers.
    ///
    /// Random inputs get another seed. An input that an expression fills may have a structure that the code relies on,
    /// so it is replaced, by zeros, only if the run has no random input.
    pub fn plan(spec: &Spec) -> Vec<(&Arg, Arg)> {
        let filled = || spec.buffers().filter_map(|(arg, buffer)| Some((arg, buffer.fill.as_ref()?)));
        let is_random = |fill: &Fill| !matches!(fill, Fill::Expression(_));
        let has_random_input = filled().any(|(_, fill)| is_random(fill));
        let mut plan = Vec::new();
        for (arg, fill) in filled() {
            // The seed comes from the name.
            let mut other = Arg { name: format!("other {}", arg.name), ..arg.clone() };
            if is_random(fill) {
                plan.push((arg, other));
            } else if !has_random_input && let Data::Buffer(buffer) = &mut other.data {
                buffer.fill = Some(Fill::Integers(0, 0));
                plan.push((arg, other));
            }
        }
        plan
    }

    pub fn new(buffers: &'a Buffers<'a>, plan: &[(&Arg, Arg)], inputs: &mut Inputs) -> Result<Self> {
        let mut pairs = Vec::new();
        for (arg, other) in plan {
            pairs.extend(buffers.slot(&arg.name).zip(inputs.get(buffers.gpu, other)?));
        }
        Ok(Self { gpu: buffers.gpu, pairs })
    }

    /// Queues a swap with the inputs that are in place. An inout buffer changes at the next reset.
    pub fn swap(&self) -> Result<()> {
        for (slot, other) in &self.pairs {
            let own = &slot.input.as_ref().expect("it is filled").buffer;
            self.gpu.instruments.swap(&self.gpu.context, [own.address(), other.buffer.address()], own.bytes)?;
            slot.to_host(self.gpu)?;
        }
        Ok(())
    }
}
